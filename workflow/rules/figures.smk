"""Needs public tables, and nothing else. Makes the paper's figures, each as a PDF and a PNG."""


rule coverage_figure:
    """Pairs kept and lost."""
    input:
        jobs.inputs("coverage_figure"),
    output:
        report(jobs.output("coverage_figure", "png"), **jobs.labels("coverage_figure")),
        jobs.output("coverage_figure", "pdf"),
    log:
        jobs.log("coverage_figure"),
    benchmark:
        jobs.benchmark("coverage_figure")
    group:
        needs.group("results")
    conda:
        "../../envs/figures.yaml"
    threads: 1
    resources:
        mem_mb=needs.memory("coverage_figure"),
        runtime=needs.runtime("coverage_figure"),
        **needs.site(),
    params:
        command=jobs.command("coverage_figure"),
    shell:
        "{params.command} > {log:q} 2>&1"


rule linearity_figure:
    """The paper's Figure 1."""
    input:
        jobs.inputs("linearity_figure"),
    output:
        report(jobs.output("linearity_figure", "png"), **jobs.labels("linearity_figure")),
        jobs.output("linearity_figure", "pdf"),
    log:
        jobs.log("linearity_figure"),
    benchmark:
        jobs.benchmark("linearity_figure")
    group:
        needs.group("results")
    conda:
        "../../envs/figures.yaml"
    threads: 1
    resources:
        mem_mb=needs.memory("linearity_figure"),
        runtime=needs.runtime("linearity_figure"),
        **needs.site(),
    params:
        command=jobs.command("linearity_figure"),
    shell:
        "{params.command} > {log:q} 2>&1"


rule separability_figure:
    """The paper's Figure 2, under one metric."""
    input:
        jobs.inputs("separability_figure"),
    output:
        report(jobs.output("separability_figure", "png"), **jobs.labels("separability_figure")),
        jobs.output("separability_figure", "pdf"),
    log:
        jobs.log("separability_figure"),
    benchmark:
        jobs.benchmark("separability_figure")
    group:
        needs.group("results")
    conda:
        "../../envs/figures.yaml"
    threads: 1
    resources:
        mem_mb=needs.memory("separability_figure"),
        runtime=needs.runtime("separability_figure"),
        **needs.site(),
    params:
        command=jobs.command("separability_figure"),
    shell:
        "{params.command} > {log:q} 2>&1"


rule probe_figure:
    """The paper's Figure 3, for one contrast."""
    input:
        jobs.inputs("probe_figure"),
    output:
        report(jobs.output("probe_figure", "png"), **jobs.labels("probe_figure")),
        jobs.output("probe_figure", "pdf"),
    log:
        jobs.log("probe_figure"),
    benchmark:
        jobs.benchmark("probe_figure")
    group:
        needs.group("results")
    conda:
        "../../envs/figures.yaml"
    threads: 1
    resources:
        mem_mb=needs.memory("probe_figure"),
        runtime=needs.runtime("probe_figure"),
        **needs.site(),
    params:
        command=jobs.command("probe_figure"),
    shell:
        "{params.command} > {log:q} 2>&1"


rule probe_auc_figure:
    """Probe AUC by contrast and concept."""
    input:
        jobs.inputs("probe_auc_figure"),
    output:
        report(jobs.output("probe_auc_figure", "png"), **jobs.labels("probe_auc_figure")),
        jobs.output("probe_auc_figure", "pdf"),
    log:
        jobs.log("probe_auc_figure"),
    benchmark:
        jobs.benchmark("probe_auc_figure")
    group:
        needs.group("results")
    conda:
        "../../envs/figures.yaml"
    threads: 1
    resources:
        mem_mb=needs.memory("probe_auc_figure"),
        runtime=needs.runtime("probe_auc_figure"),
        **needs.site(),
    params:
        command=jobs.command("probe_auc_figure"),
    shell:
        "{params.command} > {log:q} 2>&1"


rule simplex_figure:
    """The paper's Figure 4, for one family."""
    input:
        jobs.inputs("simplex_figure"),
    output:
        report(jobs.output("simplex_figure", "png"), **jobs.labels("simplex_figure")),
        jobs.output("simplex_figure", "pdf"),
    log:
        jobs.log("simplex_figure"),
    benchmark:
        jobs.benchmark("simplex_figure")
    group:
        needs.group("results")
    conda:
        "../../envs/figures.yaml"
    threads: 1
    resources:
        mem_mb=needs.memory("simplex_figure"),
        runtime=needs.runtime("simplex_figure"),
        **needs.site(),
    params:
        command=jobs.command("simplex_figure"),
    shell:
        "{params.command} > {log:q} 2>&1"


rule projection_figure:
    """The paper's Figures 19 to 29, for one family."""
    input:
        jobs.inputs("projection_figure"),
    output:
        report(jobs.output("projection_figure", "png"), **jobs.labels("projection_figure")),
        jobs.output("projection_figure", "pdf"),
    log:
        jobs.log("projection_figure"),
    benchmark:
        jobs.benchmark("projection_figure")
    group:
        needs.group("results")
    conda:
        "../../envs/figures.yaml"
    threads: 1
    resources:
        mem_mb=needs.memory("projection_figure"),
        runtime=needs.runtime("projection_figure"),
        **needs.site(),
    params:
        command=jobs.command("projection_figure"),
    shell:
        "{params.command} > {log:q} 2>&1"


rule arrow_figure:
    """The paper's Figure 8, for one relation."""
    input:
        jobs.inputs("arrow_figure"),
    output:
        report(jobs.output("arrow_figure", "png"), **jobs.labels("arrow_figure")),
        jobs.output("arrow_figure", "pdf"),
    log:
        jobs.log("arrow_figure"),
    benchmark:
        jobs.benchmark("arrow_figure")
    group:
        needs.group("results")
    conda:
        "../../envs/figures.yaml"
    threads: 1
    resources:
        mem_mb=needs.memory("arrow_figure"),
        runtime=needs.runtime("arrow_figure"),
        **needs.site(),
    params:
        command=jobs.command("arrow_figure"),
    shell:
        "{params.command} > {log:q} 2>&1"


rule steering_figure:
    """Log-odds, ranks and KL by strength."""
    input:
        jobs.inputs("steering_figure"),
    output:
        report(jobs.output("steering_figure", "png"), **jobs.labels("steering_figure")),
        jobs.output("steering_figure", "pdf"),
    log:
        jobs.log("steering_figure"),
    benchmark:
        jobs.benchmark("steering_figure")
    group:
        needs.group("results")
    conda:
        "../../envs/figures.yaml"
    threads: 1
    resources:
        mem_mb=needs.memory("steering_figure"),
        runtime=needs.runtime("steering_figure"),
        **needs.site(),
    params:
        command=jobs.command("steering_figure"),
    shell:
        "{params.command} > {log:q} 2>&1"
