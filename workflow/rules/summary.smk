"""Needs all lexicons, or all models. Makes what is one for the whole study, in seconds, on the submit host."""


rule reference_table:
    """The similarities between the study's languages."""
    input:
        jobs.inputs("reference_table"),
    output:
        jobs.outputs("reference_table"),
    log:
        jobs.log("reference_table"),
    benchmark:
        jobs.benchmark("reference_table")
    localrule: True
    conda:
        "../../envs/fetch.yaml"
    threads: 1
    resources:
        mem_mb=needs.memory("reference_table"),
        runtime=needs.runtime("reference_table"),
    params:
        command=jobs.command("reference_table"),
    shell:
        "{params.command} > {log:q} 2>&1"


rule summary:
    """All models' headline numbers, and how their overlaps agree."""
    input:
        jobs.inputs("summary"),
    output:
        jobs.outputs("summary"),
    log:
        jobs.log("summary"),
    benchmark:
        jobs.benchmark("summary")
    localrule: True
    conda:
        "../../envs/numeric.yaml"
    threads: 1
    resources:
        mem_mb=needs.memory("summary"),
        runtime=needs.runtime("summary"),
    params:
        command=jobs.command("summary"),
    shell:
        "{params.command} > {log:q} 2>&1"


rule comparison_figure:
    """The models side by side."""
    input:
        jobs.inputs("comparison_figure"),
    output:
        report(jobs.output("comparison_figure", "png"), **jobs.labels("comparison_figure")),
        jobs.output("comparison_figure", "pdf"),
    log:
        jobs.log("comparison_figure"),
    benchmark:
        jobs.benchmark("comparison_figure")
    localrule: True
    conda:
        "../../envs/figures.yaml"
    threads: 1
    resources:
        mem_mb=needs.memory("comparison_figure"),
        runtime=needs.runtime("comparison_figure"),
    params:
        command=jobs.command("comparison_figure"),
    shell:
        "{params.command} > {log:q} 2>&1"


rule report:
    """The whole study on one page."""
    input:
        jobs.inputs("report"),
    output:
        jobs.outputs("report"),
    log:
        jobs.log("report"),
    benchmark:
        jobs.benchmark("report")
    localrule: True
    conda:
        "../../envs/figures.yaml"
    threads: 1
    resources:
        mem_mb=needs.memory("report"),
        runtime=needs.runtime("report"),
    params:
        command=jobs.command("report"),
    shell:
        "{params.command} > {log:q} 2>&1"
