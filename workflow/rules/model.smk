"""Needs a checkpoint and normalised data. Makes a model's whitening, and its tokens and states by language."""


rule vocabulary:
    """The tokenizer, and which of its tokens are ordinary."""
    input:
        jobs.inputs("vocabulary"),
    output:
        jobs.outputs("vocabulary"),
    log:
        jobs.log("vocabulary"),
    benchmark:
        jobs.benchmark("vocabulary")
    localrule: True
    conda:
        "../../envs/torch.yaml"
    threads: 1
    resources:
        mem_mb=needs.memory("vocabulary"),
        runtime=needs.runtime("vocabulary"),
    params:
        command=jobs.command("vocabulary"),
    shell:
        "{params.command} > {log:q} 2>&1"


rule unembedding:
    """The matrix γ, read from the safetensors alone."""
    input:
        jobs.inputs("unembedding"),
    output:
        jobs.outputs("unembedding"),
    log:
        jobs.log("unembedding"),
    benchmark:
        jobs.benchmark("unembedding")
    group:
        needs.group("states")
    conda:
        "../../envs/torch.yaml"
    threads: needs.threads
    resources:
        mem_mb=needs.memory("unembedding"),
        runtime=needs.runtime("unembedding"),
        gpu=needs.gpus,
        **needs.site(gpu=True),
    params:
        command=jobs.command("unembedding"),
    shell:
        "{params.command} > {log:q} 2>&1"


rule covariance:
    """μ, Σ and the whitening."""
    input:
        jobs.inputs("covariance"),
    output:
        jobs.outputs("covariance"),
    log:
        jobs.log("covariance"),
    benchmark:
        jobs.benchmark("covariance")
    group:
        needs.group("states")
    conda:
        "../../envs/torch.yaml"
    threads: needs.threads
    resources:
        mem_mb=needs.memory("covariance"),
        runtime=needs.runtime("covariance"),
        gpu=needs.gpus,
        **needs.site(gpu=True),
    params:
        command=jobs.command("covariance"),
    shell:
        "{params.command} > {log:q} 2>&1"


rule states:
    """λ(x) and the base logits of one language's contexts."""
    input:
        jobs.inputs("states"),
    output:
        jobs.outputs("states"),
    log:
        jobs.log("states"),
    benchmark:
        jobs.benchmark("states")
    group:
        needs.group("states")
    conda:
        "../../envs/torch.yaml"
    threads: needs.threads
    resources:
        mem_mb=needs.memory("states"),
        runtime=needs.runtime("states"),
        gpu=needs.gpus,
        **needs.site(gpu=True),
    params:
        command=jobs.command("states"),
    shell:
        "{params.command} > {log:q} 2>&1"


rule random_tokens:
    """The rows that concepts are compared with."""
    input:
        jobs.inputs("random_tokens"),
    output:
        jobs.outputs("random_tokens"),
    log:
        jobs.log("random_tokens"),
    benchmark:
        jobs.benchmark("random_tokens")
    group:
        needs.group("tokens")
    conda:
        "../../envs/numeric.yaml"
    threads: 1
    resources:
        mem_mb=needs.memory("random_tokens"),
        runtime=needs.runtime("random_tokens"),
        **needs.site(),
    params:
        command=jobs.command("random_tokens"),
    shell:
        "{params.command} > {log:q} 2>&1"


rule tokens:
    """One language's words as tokens, with their rows."""
    input:
        jobs.inputs("tokens"),
    output:
        jobs.outputs("tokens"),
    log:
        jobs.log("tokens"),
    benchmark:
        jobs.benchmark("tokens")
    group:
        needs.group("tokens")
    conda:
        "../../envs/numeric.yaml"
    threads: 1
    resources:
        mem_mb=needs.memory("tokens"),
        runtime=needs.runtime("tokens"),
        **needs.site(),
    params:
        command=jobs.command("tokens"),
    shell:
        "{params.command} > {log:q} 2>&1"


rule relation_tokens:
    """One relation's words in one language as tokens, with their rows."""
    input:
        jobs.inputs("relation_tokens"),
    output:
        jobs.outputs("relation_tokens"),
    log:
        jobs.log("relation_tokens"),
    benchmark:
        jobs.benchmark("relation_tokens")
    group:
        needs.group("tokens")
    conda:
        "../../envs/numeric.yaml"
    threads: 1
    resources:
        mem_mb=needs.memory("relation_tokens"),
        runtime=needs.runtime("relation_tokens"),
        **needs.site(),
    params:
        command=jobs.command("relation_tokens"),
    shell:
        "{params.command} > {log:q} 2>&1"
