"""Needs the jobs of all languages and concepts. Makes the tables that go beyond the paper."""


rule family_tables:
    """The family test, and the tree."""
    input:
        jobs.inputs("family_tables"),
    output:
        jobs.outputs("family_tables"),
    log:
        jobs.log("family_tables"),
    benchmark:
        jobs.benchmark("family_tables")
    group:
        needs.group("results")
    conda:
        "../../envs/numeric.yaml"
    threads: 1
    resources:
        mem_mb=needs.memory("family_tables"),
        runtime=needs.runtime("family_tables"),
        **needs.site(),
    params:
        command=jobs.command("family_tables"),
    shell:
        "{params.command} > {log:q} 2>&1"


rule similarity_tables:
    """Overlap against each similarity."""
    input:
        jobs.inputs("similarity_tables"),
    output:
        jobs.outputs("similarity_tables"),
    log:
        jobs.log("similarity_tables"),
    benchmark:
        jobs.benchmark("similarity_tables")
    group:
        needs.group("results")
    conda:
        "../../envs/numeric.yaml"
    threads: 1
    resources:
        mem_mb=needs.memory("similarity_tables"),
        runtime=needs.runtime("similarity_tables"),
        **needs.site(),
    params:
        command=jobs.command("similarity_tables"),
    shell:
        "{params.command} > {log:q} 2>&1"


rule leakage_tables:
    """Which languages each push moves."""
    input:
        jobs.inputs("leakage_tables"),
    output:
        jobs.outputs("leakage_tables"),
    log:
        jobs.log("leakage_tables"),
    benchmark:
        jobs.benchmark("leakage_tables")
    group:
        needs.group("results")
    conda:
        "../../envs/numeric.yaml"
    threads: 1
    resources:
        mem_mb=needs.memory("leakage_tables"),
        runtime=needs.runtime("leakage_tables"),
        **needs.site(),
    params:
        command=jobs.command("leakage_tables"),
    shell:
        "{params.command} > {log:q} 2>&1"


rule transfer_tables:
    """Relations across languages, against each similarity."""
    input:
        jobs.inputs("transfer_tables"),
    output:
        jobs.outputs("transfer_tables"),
    log:
        jobs.log("transfer_tables"),
    benchmark:
        jobs.benchmark("transfer_tables")
    group:
        needs.group("results")
    conda:
        "../../envs/numeric.yaml"
    threads: 1
    resources:
        mem_mb=needs.memory("transfer_tables"),
        runtime=needs.runtime("transfer_tables"),
        **needs.site(),
    params:
        command=jobs.command("transfer_tables"),
    shell:
        "{params.command} > {log:q} 2>&1"


rule layer_tables:
    """Separability and the similarity test by depth."""
    input:
        jobs.inputs("layer_tables"),
    output:
        jobs.outputs("layer_tables"),
    log:
        jobs.log("layer_tables"),
    benchmark:
        jobs.benchmark("layer_tables")
    group:
        needs.group("results")
    conda:
        "../../envs/numeric.yaml"
    threads: 1
    resources:
        mem_mb=needs.memory("layer_tables"),
        runtime=needs.runtime("layer_tables"),
        **needs.site(),
    params:
        command=jobs.command("layer_tables"),
    shell:
        "{params.command} > {log:q} 2>&1"


rule generation_tables:
    """The language of each generated text."""
    input:
        jobs.inputs("generation_tables"),
    output:
        jobs.outputs("generation_tables"),
    log:
        jobs.log("generation_tables"),
    benchmark:
        jobs.benchmark("generation_tables")
    group:
        needs.group("results")
    conda:
        "../../envs/numeric.yaml"
    threads: 1
    resources:
        mem_mb=needs.memory("generation_tables"),
        runtime=needs.runtime("generation_tables"),
        **needs.site(),
    params:
        command=jobs.command("generation_tables"),
    shell:
        "{params.command} > {log:q} 2>&1"
