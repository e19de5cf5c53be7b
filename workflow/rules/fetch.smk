"""Needs the config, the user's files and the network. Makes pinned checkpoints and normalised data.

No other rule uses the network, so these run on the submit host.
"""


rule fetch_model:
    """A model's files, at a commit that the study keeps."""
    input:
        jobs.inputs("fetch_model"),
    output:
        jobs.outputs("fetch_model"),
    log:
        jobs.log("fetch_model"),
    benchmark:
        jobs.benchmark("fetch_model")
    localrule: True
    conda:
        "../../envs/fetch.yaml"
    threads: 1
    resources:
        mem_mb=needs.memory("fetch_model"),
        runtime=needs.runtime("fetch_model"),
    params:
        command=jobs.command("fetch_model"),
    shell:
        "{params.command} > {log:q} 2>&1"


rule refetch_model:
    """The same files again, where the study has moved away from its Hub cache."""
    input:
        jobs.inputs("refetch_model"),
    output:
        jobs.outputs("refetch_model"),
    log:
        jobs.log("refetch_model"),
    benchmark:
        jobs.benchmark("refetch_model")
    localrule: True
    conda:
        "../../envs/fetch.yaml"
    threads: 1
    resources:
        mem_mb=needs.memory("refetch_model"),
        runtime=needs.runtime("refetch_model"),
    params:
        command=jobs.command("refetch_model"),
    shell:
        "{params.command} > {log:q} 2>&1"


rule fetch_wikipedia:
    """A sample of one language's Wikipedia."""
    input:
        jobs.inputs("fetch_wikipedia"),
    output:
        jobs.outputs("fetch_wikipedia"),
    log:
        jobs.log("fetch_wikipedia"),
    benchmark:
        jobs.benchmark("fetch_wikipedia")
    localrule: True
    conda:
        "../../envs/fetch.yaml"
    threads: 1
    resources:
        mem_mb=needs.memory("fetch_wikipedia"),
        runtime=needs.runtime("fetch_wikipedia"),
    params:
        command=jobs.command("fetch_wikipedia"),
    shell:
        "{params.command} > {log:q} 2>&1"


rule lexicon:
    """One language's words, by meaning."""
    input:
        jobs.inputs("lexicon"),
    output:
        jobs.outputs("lexicon"),
    log:
        jobs.log("lexicon"),
    benchmark:
        jobs.benchmark("lexicon")
    localrule: True
    conda:
        "../../envs/fetch.yaml"
    threads: 1
    resources:
        mem_mb=needs.memory("lexicon"),
        runtime=needs.runtime("lexicon"),
    params:
        command=jobs.command("lexicon"),
    shell:
        "{params.command} > {log:q} 2>&1"


rule contexts:
    """One language's sentences, sampled and cut."""
    input:
        jobs.inputs("contexts"),
    output:
        jobs.outputs("contexts"),
    log:
        jobs.log("contexts"),
    benchmark:
        jobs.benchmark("contexts")
    localrule: True
    conda:
        "../../envs/fetch.yaml"
    threads: 1
    resources:
        mem_mb=needs.memory("contexts"),
        runtime=needs.runtime("contexts"),
    params:
        command=jobs.command("contexts"),
    shell:
        "{params.command} > {log:q} 2>&1"


rule relation:
    """One relation's English words, with their meanings."""
    input:
        jobs.inputs("relation"),
    output:
        jobs.outputs("relation"),
    log:
        jobs.log("relation"),
    benchmark:
        jobs.benchmark("relation")
    localrule: True
    conda:
        "../../envs/fetch.yaml"
    threads: 1
    resources:
        mem_mb=needs.memory("relation"),
        runtime=needs.runtime("relation"),
    params:
        command=jobs.command("relation"),
    shell:
        "{params.command} > {log:q} 2>&1"
