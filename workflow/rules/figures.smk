"""Needs public tables, and nothing else. Makes each figure as a PDF and a PNG."""


rule coverage_figure:
    """Pairs kept and lost."""
    input:
        jobs.inputs("coverage_figure"),
    output:
        jobs.outputs("coverage_figure"),
    log:
        jobs.log("coverage_figure"),
    group:
        "results-{model}"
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
        jobs.outputs("linearity_figure"),
    log:
        jobs.log("linearity_figure"),
    group:
        "results-{model}"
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
        jobs.outputs("separability_figure"),
    log:
        jobs.log("separability_figure"),
    group:
        "results-{model}"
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
        jobs.outputs("probe_figure"),
    log:
        jobs.log("probe_figure"),
    group:
        "results-{model}"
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
        jobs.outputs("probe_auc_figure"),
    log:
        jobs.log("probe_auc_figure"),
    group:
        "results-{model}"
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
        jobs.outputs("simplex_figure"),
    log:
        jobs.log("simplex_figure"),
    group:
        "results-{model}"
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
        jobs.outputs("projection_figure"),
    log:
        jobs.log("projection_figure"),
    group:
        "results-{model}"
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
        jobs.outputs("arrow_figure"),
    log:
        jobs.log("arrow_figure"),
    group:
        "results-{model}"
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
        jobs.outputs("steering_figure"),
    log:
        jobs.log("steering_figure"),
    group:
        "results-{model}"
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
