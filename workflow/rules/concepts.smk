"""Needs tokens and states. Makes each concept's direction, sweep and generated text, and each cell."""


rule direction:
    """One concept's pairs, direction and leave-one-out projections."""
    input:
        jobs.inputs("direction"),
    output:
        jobs.outputs("direction"),
    log:
        jobs.log("direction"),
    benchmark:
        jobs.benchmark("direction")
    group:
        needs.group("directions")
    conda:
        "../../envs/numeric.yaml"
    threads: 1
    resources:
        mem_mb=needs.memory("direction"),
        runtime=needs.runtime("direction"),
        **needs.site(),
    params:
        command=jobs.command("direction"),
    shell:
        "{params.command} > {log:q} 2>&1"


rule cell:
    """How one relation carries over between the languages of one contrast."""
    input:
        jobs.inputs("cell"),
    output:
        jobs.outputs("cell"),
    log:
        jobs.log("cell"),
    benchmark:
        jobs.benchmark("cell")
    group:
        needs.group("cells")
    conda:
        "../../envs/numeric.yaml"
    threads: 1
    resources:
        mem_mb=needs.memory("cell"),
        runtime=needs.runtime("cell"),
        **needs.site(),
    params:
        command=jobs.command("cell"),
    shell:
        "{params.command} > {log:q} 2>&1"


rule sweep:
    """One concept's intervention, over all strengths."""
    input:
        jobs.inputs("sweep"),
    output:
        jobs.outputs("sweep"),
    log:
        jobs.log("sweep"),
    benchmark:
        jobs.benchmark("sweep")
    group:
        needs.group("sweeps")
    conda:
        "../../envs/torch.yaml"
    threads: needs.threads
    resources:
        mem_mb=needs.memory("sweep"),
        runtime=needs.runtime("sweep"),
        gpu=needs.gpus,
        **needs.site(gpu=True),
    params:
        command=jobs.command("sweep"),
    shell:
        "{params.command} > {log:q} 2>&1"


rule generation:
    """One contrast's continuations, by each method."""
    input:
        jobs.inputs("generation"),
    output:
        jobs.outputs("generation"),
    log:
        jobs.log("generation"),
    benchmark:
        jobs.benchmark("generation")
    group:
        needs.group("sweeps")
    conda:
        "../../envs/torch.yaml"
    threads: needs.threads
    resources:
        mem_mb=needs.memory("generation"),
        runtime=needs.runtime("generation"),
        gpu=needs.gpus,
        **needs.site(gpu=True),
    params:
        command=jobs.command("generation"),
    shell:
        "{params.command} > {log:q} 2>&1"
