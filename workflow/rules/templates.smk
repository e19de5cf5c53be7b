"""What rules have in common. Each rule that runs a step starts from one of these, with `use rule`.

A rule keeps its template's directives unless it gives its own, and its `params` are added to the template's.
"""

from isogloss.bundle import ENVS


rule step_template:
    """Hands a job to its step."""
    params:
        job=keys.job,
    conda: str(ENVS / "numeric.yaml")
    shell: keys.RUN


use rule step_template as cpu_template with:
    """A model's tables, and other work in NumPy."""
    group: needs.group("results")
    resources: **needs.cpu(costs.over_concepts)


use rule cpu_template as figure_template with:
    """A figure of one model."""
    params:
        look=LOOK,
        model="{model}",
    conda: str(ENVS / "figures.yaml")


use rule step_template as gpu_template with:
    """Heavy work in torch. Its rule gives the `resources`."""
    params:
        options=needs.device,
    conda: keys.torch_env
    group: needs.group("states")
    threads: needs.threads


use rule gpu_template as forward_template with:
    """Heavy work that loads the model's weights."""
    params:
        precision=lambda w: study.all_models[w.model].precision,
    group: needs.group("states", apart="passes")


use rule step_template as local_template with:
    """Light work on the submit host, such as a table of the whole study."""
    resources: **needs.local()


use rule local_template as local_figure_template with:
    """A figure or a page of the whole study."""
    conda: str(ENVS / "figures.yaml")
    resources: **needs.local(costs.over_concepts)


use rule local_template as local_torch_template with:
    """Work that needs transformers but no GPU, such as inspecting a model."""
    conda: keys.torch_env
    resources: **needs.local(costs.vocabulary)


use rule local_template as fetch_template with:
    """Reads a user's file or downloads one. Compute nodes often have no network."""
    params:
        options={"mirror": sources.mirror(study)},
    conda: str(ENVS / "fetch.yaml")
