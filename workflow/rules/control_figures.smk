"""Needs public tables, and nothing else. Makes the figures that go beyond the paper."""


rule stability_figure:
    """Held-out estimates beside sign flips."""
    input:
        jobs.inputs("stability_figure"),
    output:
        report(jobs.output("stability_figure", "png"), **jobs.labels("stability_figure")),
        jobs.output("stability_figure", "pdf"),
    log:
        jobs.log("stability_figure"),
    benchmark:
        jobs.benchmark("stability_figure")
    group:
        needs.group("results")
    conda:
        "../../envs/figures.yaml"
    threads: 1
    resources:
        mem_mb=needs.memory("stability_figure"),
        runtime=needs.runtime("stability_figure"),
        **needs.site(),
    params:
        command=jobs.command("stability_figure"),
    shell:
        "{params.command} > {log:q} 2>&1"


rule control_figure:
    """Overlap, vertices and families beside their null models."""
    input:
        jobs.inputs("control_figure"),
    output:
        report(jobs.output("control_figure", "png"), **jobs.labels("control_figure")),
        jobs.output("control_figure", "pdf"),
    log:
        jobs.log("control_figure"),
    benchmark:
        jobs.benchmark("control_figure")
    group:
        needs.group("results")
    conda:
        "../../envs/figures.yaml"
    threads: 1
    resources:
        mem_mb=needs.memory("control_figure"),
        runtime=needs.runtime("control_figure"),
        **needs.site(),
    params:
        command=jobs.command("control_figure"),
    shell:
        "{params.command} > {log:q} 2>&1"


rule similarity_figure:
    """Overlap against each similarity."""
    input:
        jobs.inputs("similarity_figure"),
    output:
        report(jobs.output("similarity_figure", "png"), **jobs.labels("similarity_figure")),
        jobs.output("similarity_figure", "pdf"),
    log:
        jobs.log("similarity_figure"),
    benchmark:
        jobs.benchmark("similarity_figure")
    group:
        needs.group("results")
    conda:
        "../../envs/figures.yaml"
    threads: 1
    resources:
        mem_mb=needs.memory("similarity_figure"),
        runtime=needs.runtime("similarity_figure"),
        **needs.site(),
    params:
        command=jobs.command("similarity_figure"),
    shell:
        "{params.command} > {log:q} 2>&1"


rule tree_figure:
    """The tree of languages."""
    input:
        jobs.inputs("tree_figure"),
    output:
        report(jobs.output("tree_figure", "png"), **jobs.labels("tree_figure")),
        jobs.output("tree_figure", "pdf"),
    log:
        jobs.log("tree_figure"),
    benchmark:
        jobs.benchmark("tree_figure")
    group:
        needs.group("results")
    conda:
        "../../envs/figures.yaml"
    threads: 1
    resources:
        mem_mb=needs.memory("tree_figure"),
        runtime=needs.runtime("tree_figure"),
        **needs.site(),
    params:
        command=jobs.command("tree_figure"),
    shell:
        "{params.command} > {log:q} 2>&1"


rule leakage_figure:
    """Which languages each push moves."""
    input:
        jobs.inputs("leakage_figure"),
    output:
        report(jobs.output("leakage_figure", "png"), **jobs.labels("leakage_figure")),
        jobs.output("leakage_figure", "pdf"),
    log:
        jobs.log("leakage_figure"),
    benchmark:
        jobs.benchmark("leakage_figure")
    group:
        needs.group("results")
    conda:
        "../../envs/figures.yaml"
    threads: 1
    resources:
        mem_mb=needs.memory("leakage_figure"),
        runtime=needs.runtime("leakage_figure"),
        **needs.site(),
    params:
        command=jobs.command("leakage_figure"),
    shell:
        "{params.command} > {log:q} 2>&1"


rule transfer_figure:
    """Relations across languages."""
    input:
        jobs.inputs("transfer_figure"),
    output:
        report(jobs.output("transfer_figure", "png"), **jobs.labels("transfer_figure")),
        jobs.output("transfer_figure", "pdf"),
    log:
        jobs.log("transfer_figure"),
    benchmark:
        jobs.benchmark("transfer_figure")
    group:
        needs.group("results")
    conda:
        "../../envs/figures.yaml"
    threads: 1
    resources:
        mem_mb=needs.memory("transfer_figure"),
        runtime=needs.runtime("transfer_figure"),
        **needs.site(),
    params:
        command=jobs.command("transfer_figure"),
    shell:
        "{params.command} > {log:q} 2>&1"


rule layer_figure:
    """Separability and similarity by depth."""
    input:
        jobs.inputs("layer_figure"),
    output:
        report(jobs.output("layer_figure", "png"), **jobs.labels("layer_figure")),
        jobs.output("layer_figure", "pdf"),
    log:
        jobs.log("layer_figure"),
    benchmark:
        jobs.benchmark("layer_figure")
    group:
        needs.group("results")
    conda:
        "../../envs/figures.yaml"
    threads: 1
    resources:
        mem_mb=needs.memory("layer_figure"),
        runtime=needs.runtime("layer_figure"),
        **needs.site(),
    params:
        command=jobs.command("layer_figure"),
    shell:
        "{params.command} > {log:q} 2>&1"


rule generation_figure:
    """What each push does to generated text."""
    input:
        jobs.inputs("generation_figure"),
    output:
        report(jobs.output("generation_figure", "png"), **jobs.labels("generation_figure")),
        jobs.output("generation_figure", "pdf"),
    log:
        jobs.log("generation_figure"),
    benchmark:
        jobs.benchmark("generation_figure")
    group:
        needs.group("results")
    conda:
        "../../envs/figures.yaml"
    threads: 1
    resources:
        mem_mb=needs.memory("generation_figure"),
        runtime=needs.runtime("generation_figure"),
        **needs.site(),
    params:
        command=jobs.command("generation_figure"),
    shell:
        "{params.command} > {log:q} 2>&1"
