"""The commands, their flags and their help texts.

Each command imports its implementation only when it is called, so that `--help` is quick.
"""

import gc
import io
import os
import sys
from contextlib import chdir
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from isogloss import __version__
from isogloss.engine.caches import prepare_caches, use_caches
from isogloss.errors import UserError, system_cause

app = typer.Typer(
    help="Measure how a language model represents languages.\n\n"
    "A study is a folder with a config, config/config.yaml, and its results. Make one with `isogloss init`, "
    "and compute it with `isogloss run`.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)

StudyFolder = Annotated[
    Path,
    typer.Option(
        "-d", "--directory", metavar="STUDY", help="The study's folder.", exists=True, file_okay=False
    ),
]


class Template(StrEnum):
    default = "default"
    paper = "paper"
    multilingual = "multilingual"
    atlas = "atlas"
    monitors = "monitors"


class Device(StrEnum):
    auto = "auto"
    cpu = "cpu"
    cuda = "cuda"


class Method(StrEnum):
    residual = "residual"
    final = "final"
    prompt = "prompt"
    random = "random"
    residual_answer = "residual_answer"
    residual_norm = "residual_norm"
    residual_prompt = "residual_prompt"
    none = "none"


Source = Annotated[
    str,
    typer.Argument(
        metavar="SOURCE", help="The language to steer away from, as a code or a name: en or English."
    ),
]
Target = Annotated[
    str, typer.Argument(metavar="TARGET", help="The language to steer toward, as a code or a name.")
]
CausalModel = Annotated[
    str | None,
    typer.Option(
        metavar="NAME", help="The model, by its name in the config. Default: the study's only causal model."
    ),
]
Layer = Annotated[
    int | None,
    typer.Option(
        min=0,
        help="Add the steering vector after this many layers. Default: the layer that did best in the study.",
    ),
]
Strength = Annotated[
    float | None,
    typer.Option(
        help="The steering strength, which multiplies the vector. Default: the one that did best in the "
        "study."
    ),
]


def _enter(study: Path, downloading: bool = False) -> None:
    if site := os.environ.get("ISOGLOSS_SITE"):
        os.environ["ISOGLOSS_SITE"] = os.path.abspath(os.path.expanduser(site))
    os.chdir(study)
    (prepare_caches if downloading else use_caches)()


def _show_version(asked: bool) -> None:
    if asked:
        print(f"isogloss {__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version of isogloss and exit.")
    ] = False,
) -> None:
    pass


@app.command()
def init(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="The folder for the new study.")],
    template: Annotated[
        Template,
        typer.Option(
            "--from",
            help="The template to start from. `default` has two small models and eight languages. `paper` is "
            "the paper's study, for a GPU. `multilingual` steers a chat model. `atlas` maps over a hundred "
            "languages. `monitors` tests an English probe in other languages.",
        ),
    ] = Template.default,
    model: Annotated[
        list[str] | None,
        typer.Option(
            metavar="SOURCE",
            help="A model to use instead of the template's: a Hugging Face Hub id, or the folder of a model "
            "or a PEFT adapter. Repeat the flag to compare models.",
        ),
    ] = None,
    languages: Annotated[
        list[str] | None,
        typer.Option(
            metavar="LIST",
            help="Two or more languages to use instead of the template's, as codes or names: en,de,Swahili.",
        ),
    ] = None,
    tokenizer: Annotated[
        str | None,
        typer.Option(
            metavar="SOURCE",
            help="A Hub id or a folder with the tokenizer, for a --model that was saved without one.",
        ),
    ] = None,
    mirror: Annotated[
        Path | None,
        typer.Option(
            metavar="DIR",
            help="Read public data sets from this folder instead of downloading them.",
            exists=True,
            file_okay=False,
        ),
    ] = None,
) -> None:
    """Make a study: a folder with config/config.yaml.

    With --model or --languages, it also chooses data sources and a `words` setting that suit them, and says
    why. For that it downloads tokenizers and word lists, but no weights.
    """
    from isogloss.cli.init import Given, init_study

    init_study(folder, template, Given(model or [], languages or [], tokenizer, mirror))


@app.command()
def check(study: StudyFolder = Path()) -> None:
    """Validate the config, data and models before a run.

    It shows how your files were read, and counts the usable word pairs of each language pair. It needs the
    models' tokenizers, but not their weights.
    """
    from isogloss.cli.check import check_study

    _enter(study, downloading=True)
    check_study()


@app.command(options_metavar="[OPTIONS]")
def run(
    context: typer.Context,
    targets: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[TARGET]...",
            help="What to make. `all`, the default, is `tables`, `figures` and the report. `geometry` is all "
            "that needs no forward pass. `paper` is LaTeX numbers, tables and methods. `fetch` is all that "
            "needs the network. `whitening` is each model's covariance, and `series` is the results of "
            "training runs. A target may also be an analysis, such as `linearity`, or a file under results/.",
        ),
    ] = None,
    study: StudyFolder = Path(),
    model: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="Make only the results of this model, by its name in the config."),
    ] = None,
    dry_run: Annotated[
        bool,
        typer.Option(
            "--dry-run", "-n", help="Say which jobs would run, why, and what they would cost. Run nothing."
        ),
    ] = False,
    cores: Annotated[
        int | None, typer.Option("--cores", "-c", min=1, help="The number of CPU cores to use. Default: all.")
    ] = None,
    conda: Annotated[
        bool,
        typer.Option(
            "--conda",
            help="Run each job in its rule's pinned conda environment. `conda` must be on the PATH.",
        ),
    ] = False,
    slurm: Annotated[
        bool,
        typer.Option(
            "--slurm", help="Submit the jobs to a SLURM cluster, with the config's `slurm` settings."
        ),
    ] = False,
    detach: Annotated[
        bool,
        typer.Option(
            "--detach",
            help="Finish the downloads, and then continue in the background, so that you can log out. "
            "Follow the run with `isogloss status`.",
        ),
    ] = False,
    device: Annotated[
        Device | None,
        typer.Option(
            help="Where to run forward passes and other heavy steps. `auto` uses a GPU if there is one. "
            "Default: the config's `device`."
        ),
    ] = None,
) -> None:
    """Compute the results that are missing or out of date.

    It ends by printing the headline numbers and the path of the report. After an interruption, the same
    command resumes. Arguments after `--` go to Snakemake: for example, `-- --forcerun sweep` computes the
    steering sweeps again although they are current.
    """
    from isogloss.cli.run import run_study
    from isogloss.engine.command import Request
    from isogloss.engine.targets import relative_target

    wanted = [relative_target(target, study) for target in targets or ["all"]]
    _enter(study, downloading=True)
    run_study(
        Request(wanted, dry_run, cores, conda, slurm, context.obj, device and device.value, model, detach)
    )


@app.command()
def status(
    as_json: Annotated[bool, typer.Option("--json", help="Print the status as a JSON object.")] = False,
    study: StudyFolder = Path(),
) -> None:
    """Show whether the study is running, and how far it is.

    It also lists the jobs that are waiting and those that have failed. It changes nothing, and works from any
    terminal.
    """
    from isogloss.cli.status import show_status

    _enter(study)
    show_status(as_json)


@app.command()
def stop(study: StudyFolder = Path()) -> None:
    """Stop the study's run and cancel its SLURM jobs.

    Finished jobs are kept, and the same `isogloss run` resumes.
    """
    from isogloss.cli.status import stop_and_tell

    _enter(study)
    stop_and_tell()


@app.command()
def add_language(
    code: Annotated[
        str,
        typer.Argument(
            metavar="CODE", help="The language's code or name, such as ca, cat, Catalan or pt-BR."
        ),
    ],
    family: Annotated[
        str | None,
        typer.Option(
            metavar="NAME",
            help="The language's family: one that the study has, or a new one. Default: its family in "
            "Glottolog.",
        ),
    ] = None,
    lexicon: Annotated[
        str | None,
        typer.Option(
            metavar="FILE",
            help="Your own word list, with two columns: an English word and its translation. Or a source: "
            "bundled or wiktionary. Default: the study's source, or another that has the language.",
        ),
    ] = None,
    contexts: Annotated[
        str | None,
        typer.Option(
            metavar="FILE",
            help="Your own sentences in the language, one on each line. Or a source: bundled, ntrex or "
            "wikipedia. Default: the study's source, or another that has the language.",
        ),
    ] = None,
    encoding: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="The encoding of your files, such as cp1252, if it is not UTF-8."),
    ] = None,
    columns: Annotated[
        str | None,
        typer.Option(
            metavar="A,B",
            help="The columns to read, by header or number: two for --lexicon, as in English,Catalan or 2,3, "
            "or one for --contexts.",
        ),
    ] = None,
    study: StudyFolder = Path(),
) -> None:
    """Add a language to the study's config.

    It checks the language's data, and says which jobs the next `isogloss run` will compute and what they will
    cost. That run computes only what the language adds.
    """
    from isogloss.cli.add_language import add_to_study, listed_columns, relative_file
    from isogloss.engine.locks import study_lock
    from isogloss.study.loading import read_config

    files = {"lexicon": lexicon, "contexts": contexts}
    given = {role: relative_file(text, study) for role, text in files.items() if text}
    options = {"family": family, "encoding": encoding or None, "columns": columns and listed_columns(columns)}
    _enter(study)
    read_config()  # before taking the lock, which would create a folder even if there is no study
    with study_lock():
        add_to_study(code, given | {key: value for key, value in options.items() if value is not None})


@app.command()
def predict(
    source: Source,
    target: Target,
    model: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="The model, by its name in the config. Default: every model."),
    ] = None,
    alpha: Annotated[
        float | None,
        typer.Option(
            help="The steering strength. If the pair was measured, give one of `steering.alphas`. Default: "
            "the largest."
        ),
    ] = None,
    study: StudyFolder = Path(),
) -> None:
    """Show which other languages move when one is steered.

    It lists how far each language's words shift when the model is steered from SOURCE toward TARGET. A
    bystander is a language that is neither of the two. The shifts come from the study's `leakage` analysis.
    If the pair was not measured, the languages are ranked by a prediction from its `atlas` analysis. Run one
    of them first.
    """
    from isogloss.cli.predict import show_prediction

    _enter(study)
    show_prediction(source, target, model, alpha)


@app.command()
def steer(
    context: typer.Context,
    source: Source,
    target: Target,
    prompts: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[PROMPT]...",
            help="The prompts, each in quotation marks. Default: one on each line of standard input.",
        ),
    ] = None,
    model: CausalModel = None,
    method: Annotated[
        Method,
        typer.Option(
            help="How to steer. `residual` adds the difference of the two languages' mean hidden states at "
            "one layer. `final` adds the paper's steering vector to the last hidden state. `prompt` only "
            "asks for the target language, `random` adds a random vector, and `none` does nothing. "
            "`residual_answer` steers only the answer, `residual_norm` keeps each hidden state's norm, and "
            "`residual_prompt` both steers and asks."
        ),
    ] = Method.residual,
    layer: Layer = None,
    alpha: Strength = None,
    tokens: Annotated[
        int, typer.Option(min=1, max=4096, help="The maximum number of tokens in an answer.")
    ] = 40,
    as_json: Annotated[
        bool,
        typer.Option("--json", help="Print a JSON list of the prompts, both answers and the setting used."),
    ] = False,
    study: StudyFolder = Path(),
) -> None:
    """Answer your own prompts with and without steering.

    It steers a causal model from SOURCE toward TARGET, and prints the two answers side by side. Any two of
    the study's languages will do, and whatever the steering vector needs is computed first. If the study has
    not scored any generated text, the default is the middle layer and a strength of 1.
    """
    from isogloss.cli.steer import steer_prompts
    from isogloss.cli.study_push import Asked

    _enter(study)
    asked = Asked(source, target, model, method.value, layer, alpha)
    steer_prompts(asked, [*(prompts or ()), *context.obj], tokens, as_json)


@app.command()
def export_vector(
    source: Source,
    target: Target,
    file: Annotated[
        Path,
        typer.Argument(
            metavar="FILE",
            help="The file to write: a .gguf for llama.cpp, or a .safetensors for transformers.",
        ),
    ],
    model: CausalModel = None,
    layer: Layer = None,
    alpha: Strength = None,
    study: StudyFolder = Path(),
) -> None:
    """Write a steering vector for llama.cpp or transformers.

    The vector is TARGET's mean hidden state minus SOURCE's at one layer, already multiplied by the strength.
    It is the one that `isogloss steer` uses.
    """
    from isogloss.cli.export_vector import export_push
    from isogloss.cli.study_push import Asked

    file = file.absolute()
    _enter(study)
    export_push(Asked(source, target, model, Method.residual.value, layer, alpha), file)


@app.command()
def export_monitor(
    name: Annotated[
        str, typer.Argument(metavar="NAME", help="The monitor's name under `monitors` in the config.")
    ],
    file: Annotated[Path, typer.Argument(metavar="FILE", help="The .safetensors file to write.")],
    model: Annotated[
        str | None,
        typer.Option(
            metavar="NAME", help="The model, by its name in the config. Needed if there are several."
        ),
    ] = None,
    label: Annotated[
        str | None, typer.Option(help="The label to detect. Needed if the monitor has several.")
    ] = None,
    study: StudyFolder = Path(),
) -> None:
    """Write a monitor to a file, for use without isogloss.

    A monitor is a linear probe with a threshold. The file holds its direction, layer and pooling, and a
    threshold for each language.
    """
    from isogloss.cli import export_monitor

    file = file.absolute()
    _enter(study)
    export_monitor.export_monitor(name, file, model, label)


@app.command()
def audit(
    files: Annotated[
        list[Path] | None,
        typer.Argument(
            metavar="[FILE]...",
            help="Result files, copies of figures under any name, exported vectors or monitors, or one zip "
            "file from `isogloss export`. Default: all of results/.",
        ),
    ] = None,
    as_json: Annotated[
        bool, typer.Option("--json", help="Print every file, job and provenance record as JSON.")
    ] = False,
    reproduce: Annotated[
        bool,
        typer.Option(
            "--reproduce", help="Also compute the results again in a temporary folder, and compare them."
        ),
    ] = False,
    study: StudyFolder = Path(),
) -> None:
    """Trace results to their data and weights, and check them.

    It checks the hash of every file behind a result, and says what has changed since the result was made. The
    exit status is 1 if a file was altered or is missing, or if --reproduce gives a different result.
    """
    from isogloss.cli.audit import audit_files

    with chdir(study):
        use_caches()
    raise typer.Exit(audit_files(study, files or [], as_json, reproduce))


@app.command()
def clean(
    dry_run: Annotated[
        bool, typer.Option("--dry-run", "-n", help="Say what would be freed, and delete nothing.")
    ] = False,
    study: StudyFolder = Path(),
) -> None:
    """Free the disk space that the config no longer needs.

    It shows what results/ holds, and deletes the intermediate files and stored figures of earlier settings.
    Provenance records, tables and past configs are kept, so old figures can still be audited.
    """
    from isogloss.cli.clean import clean_study

    _enter(study)
    clean_study(dry_run)


@app.command()
def export(
    archive: Annotated[Path, typer.Argument(metavar="[ARCHIVE]", help="The zip file to write.")] = Path(
        "supplement.zip"
    ),
    with_data: Annotated[
        bool,
        typer.Option(
            "--with-data",
            help="Include your data files whole. By default only the words and sentences that were used go "
            "in.",
        ),
    ] = False,
    partial: Annotated[
        bool, typer.Option("--partial", help="Export the current results of a study that is not finished.")
    ] = False,
    study: StudyFolder = Path(),
) -> None:
    """Pack the study as an anonymous supplement for a paper.

    The archive is an RO-Crate with the config, the data that was used, the tables, figures and report, and
    the provenance records. Paths, user names and host names are removed. Weights and intermediate files are
    left out.
    """
    from isogloss.cli.export import write_export

    archive = archive.absolute()
    _enter(study)
    write_export(archive, with_data, partial)


def main() -> None:
    # Imports create many objects and no garbage, so frequent collections only slow the start.
    gc.set_threshold(200_000)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # login nodes often have an ASCII locale
    arguments = sys.argv[1:]
    split = arguments.index("--") if "--" in arguments else len(arguments)
    try:
        app(arguments[:split], obj=arguments[split + 1 :], prog_name="isogloss")
    except UserError as error:
        sys.exit(f"error: {error}")
    except OSError as error:
        sys.exit(f"error: {system_cause(error) or error}")
    finally:
        gc.freeze()  # skips a slow garbage collection at exit
