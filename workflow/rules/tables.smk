"""Needs the jobs of all languages and concepts. Makes the tables of the paper's analyses."""


rule catalogue_tables:
    """The languages, concepts, words and contexts."""
    input:
        jobs.inputs("catalogue_tables"),
    output:
        jobs.outputs("catalogue_tables"),
    log:
        jobs.log("catalogue_tables"),
    benchmark:
        jobs.benchmark("catalogue_tables")
    group:
        needs.group("results")
    conda:
        "../../envs/numeric.yaml"
    threads: 1
    resources:
        mem_mb=needs.memory("catalogue_tables"),
        runtime=needs.runtime("catalogue_tables"),
        **needs.site(),
    params:
        command=jobs.command("catalogue_tables"),
    shell:
        "{params.command} > {log:q} 2>&1"


rule linearity_tables:
    """Pairs, losses and linearity."""
    input:
        jobs.inputs("linearity_tables"),
    output:
        jobs.outputs("linearity_tables"),
    log:
        jobs.log("linearity_tables"),
    benchmark:
        jobs.benchmark("linearity_tables")
    group:
        needs.group("results")
    conda:
        "../../envs/numeric.yaml"
    threads: 1
    resources:
        mem_mb=needs.memory("linearity_tables"),
        runtime=needs.runtime("linearity_tables"),
        **needs.site(),
    params:
        command=jobs.command("linearity_tables"),
    shell:
        "{params.command} > {log:q} 2>&1"


rule separability_tables:
    """Cosines between concepts."""
    input:
        jobs.inputs("separability_tables"),
    output:
        jobs.outputs("separability_tables"),
    log:
        jobs.log("separability_tables"),
    benchmark:
        jobs.benchmark("separability_tables")
    group:
        needs.group("results")
    conda:
        "../../envs/numeric.yaml"
    threads: 1
    resources:
        mem_mb=needs.memory("separability_tables"),
        runtime=needs.runtime("separability_tables"),
        **needs.site(),
    params:
        command=jobs.command("separability_tables"),
    shell:
        "{params.command} > {log:q} 2>&1"


rule probe_tables:
    """Contexts along concepts."""
    input:
        jobs.inputs("probe_tables"),
    output:
        jobs.outputs("probe_tables"),
    log:
        jobs.log("probe_tables"),
    benchmark:
        jobs.benchmark("probe_tables")
    group:
        needs.group("results")
    conda:
        "../../envs/numeric.yaml"
    threads: 1
    resources:
        mem_mb=needs.memory("probe_tables"),
        runtime=needs.runtime("probe_tables"),
        **needs.site(),
    params:
        command=jobs.command("probe_tables"),
    shell:
        "{params.command} > {log:q} 2>&1"


rule hierarchy_tables:
    """Vertices and simplices, with their controls."""
    input:
        jobs.inputs("hierarchy_tables"),
    output:
        jobs.outputs("hierarchy_tables"),
    log:
        jobs.log("hierarchy_tables"),
    benchmark:
        jobs.benchmark("hierarchy_tables")
    group:
        needs.group("results")
    conda:
        "../../envs/numeric.yaml"
    threads: needs.threads
    resources:
        mem_mb=needs.memory("hierarchy_tables"),
        runtime=needs.runtime("hierarchy_tables"),
        **needs.site(),
    params:
        command=jobs.command("hierarchy_tables"),
    shell:
        "{params.command} > {log:q} 2>&1"


rule view_tables:
    """Coordinates for the hierarchy figures."""
    input:
        jobs.inputs("view_tables"),
    output:
        jobs.outputs("view_tables"),
    log:
        jobs.log("view_tables"),
    benchmark:
        jobs.benchmark("view_tables")
    group:
        needs.group("results")
    conda:
        "../../envs/numeric.yaml"
    threads: 1
    resources:
        mem_mb=needs.memory("view_tables"),
        runtime=needs.runtime("view_tables"),
        **needs.site(),
    params:
        command=jobs.command("view_tables"),
    shell:
        "{params.command} > {log:q} 2>&1"


rule relation_tables:
    """All cells."""
    input:
        jobs.inputs("relation_tables"),
    output:
        jobs.outputs("relation_tables"),
    log:
        jobs.log("relation_tables"),
    benchmark:
        jobs.benchmark("relation_tables")
    group:
        needs.group("results")
    conda:
        "../../envs/numeric.yaml"
    threads: 1
    resources:
        mem_mb=needs.memory("relation_tables"),
        runtime=needs.runtime("relation_tables"),
        **needs.site(),
    params:
        command=jobs.command("relation_tables"),
    shell:
        "{params.command} > {log:q} 2>&1"


rule steering_tables:
    """All sweeps."""
    input:
        jobs.inputs("steering_tables"),
    output:
        jobs.outputs("steering_tables"),
    log:
        jobs.log("steering_tables"),
    benchmark:
        jobs.benchmark("steering_tables")
    group:
        needs.group("results")
    conda:
        "../../envs/numeric.yaml"
    threads: 1
    resources:
        mem_mb=needs.memory("steering_tables"),
        runtime=needs.runtime("steering_tables"),
        **needs.site(),
    params:
        command=jobs.command("steering_tables"),
    shell:
        "{params.command} > {log:q} 2>&1"


rule headline_table:
    """One model's headline numbers."""
    input:
        jobs.inputs("headline_table"),
    output:
        jobs.outputs("headline_table"),
    log:
        jobs.log("headline_table"),
    benchmark:
        jobs.benchmark("headline_table")
    group:
        needs.group("results")
    conda:
        "../../envs/numeric.yaml"
    threads: 1
    resources:
        mem_mb=needs.memory("headline_table"),
        runtime=needs.runtime("headline_table"),
        **needs.site(),
    params:
        command=jobs.command("headline_table"),
    shell:
        "{params.command} > {log:q} 2>&1"
