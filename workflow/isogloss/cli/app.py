"""The commands and their flags. Each imports its work when called, so that `--help` is quick."""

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
    help="Measure how a language model represents languages.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)

StudyFolder = Annotated[
    Path, typer.Option("-d", "--directory", metavar="STUDY", help="The study.", exists=True, file_okay=False)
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


Source = Annotated[str, typer.Argument(help="The language pushed from.")]
Target = Annotated[str, typer.Argument(help="The language pushed toward.")]
CausalModel = Annotated[str | None, typer.Option(metavar="NAME", help="Default: the study's causal one.")]
Layer = Annotated[int | None, typer.Option(min=0, help="Default: the study's best.")]
Strength = Annotated[float | None, typer.Option(help="The strength. Default: the study's best.")]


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
        bool, typer.Option("--version", callback=_show_version, help="Show the version.")
    ] = False,
) -> None:
    pass


@app.command()
def init(
    folder: Annotated[Path, typer.Argument(metavar="DIR")],
    template: Annotated[Template, typer.Option("--from", help="The study to start from.")] = Template.default,
    model: Annotated[
        list[str] | None, typer.Option(metavar="SOURCE", help="A Hub id or a folder. May be repeated.")
    ] = None,
    languages: Annotated[
        list[str] | None, typer.Option(metavar="LIST", help="Codes or names, such as en,de,Swahili.")
    ] = None,
    tokenizer: Annotated[
        str | None, typer.Option(metavar="SOURCE", help="In place of each --model's own.")
    ] = None,
    mirror: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Read public data from here.", exists=True, file_okay=False),
    ] = None,
) -> None:
    """Make a study: a folder with config/config.yaml.

    With --model or --languages, it chooses the data and `words` for them, and downloads no weights.
    """
    from isogloss.cli.init import Given, init_study

    init_study(folder, template, Given(model or [], languages or [], tokenizer, mirror))


@app.command()
def check(study: StudyFolder = Path()) -> None:
    """Validate the config and data, and count usable pairs, without weights."""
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
            help="Files, analyses, or fetch, whitening, geometry, tables, figures, paper, all.",
        ),
    ] = None,
    study: StudyFolder = Path(),
    model: Annotated[str | None, typer.Option(metavar="NAME", help="Only this model's results.")] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", "-n", help="Say what would run, and why.")] = False,
    cores: Annotated[int | None, typer.Option("--cores", "-c", min=1, help="Default: all.")] = None,
    conda: Annotated[bool, typer.Option("--conda", help="Run each rule in its own conda env.")] = False,
    slurm: Annotated[bool, typer.Option("--slurm", help="Submit jobs to SLURM.")] = False,
    detach: Annotated[
        bool, typer.Option("--detach", help="Return after the downloads, and go on alone.")
    ] = False,
    device: Annotated[Device | None, typer.Option(help="For heavy steps. Default: the config's.")] = None,
) -> None:
    """Compute whatever is missing or out of date. Arguments after `--` go to Snakemake."""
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
    as_json: Annotated[bool, typer.Option("--json", help="Print a JSON object.")] = False,
    study: StudyFolder = Path(),
) -> None:
    """Say whether the study is running, how far it is, what waits and what has failed."""
    from isogloss.cli.status import show_status

    _enter(study)
    show_status(as_json)


@app.command()
def stop(study: StudyFolder = Path()) -> None:
    """End the study's run and cancel its jobs. Finished jobs are kept, and the same `run` resumes."""
    from isogloss.cli.status import stop_and_tell

    _enter(study)
    stop_and_tell()


@app.command()
def add_language(
    code: Annotated[str, typer.Argument(metavar="CODE", help="Such as ca, cat, Catalan or pt-BR.")],
    family: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="One of the study's, or a new one. Default: Glottolog's."),
    ] = None,
    lexicon: Annotated[
        str | None, typer.Option(metavar="FILE", help="English words and translations.")
    ] = None,
    contexts: Annotated[str | None, typer.Option(metavar="FILE", help="One sentence a line.")] = None,
    encoding: Annotated[str | None, typer.Option(metavar="NAME", help="Of files not in UTF-8.")] = None,
    columns: Annotated[
        str | None,
        typer.Option(metavar="A,B", help="By header or number: two of the lexicon, or one of the contexts."),
    ] = None,
    study: StudyFolder = Path(),
) -> None:
    """Add a language to the config, and say which jobs that will run."""
    from isogloss.cli.add_language import add_to_study, listed_columns, relative_file
    from isogloss.engine.locks import study_lock
    from isogloss.study.loading import read_config

    files = {"lexicon": lexicon, "contexts": contexts}
    given = {role: relative_file(text, study) for role, text in files.items() if text}
    options = {"family": family, "encoding": encoding or None, "columns": columns and listed_columns(columns)}
    _enter(study)
    read_config()  # before the lock, which would leave a folder where there is no study
    with study_lock():
        add_to_study(code, given | {key: value for key, value in options.items() if value is not None})


@app.command()
def predict(
    source: Source,
    target: Target,
    model: Annotated[str | None, typer.Option(metavar="NAME", help="Default: each.")] = None,
    alpha: Annotated[float | None, typer.Option(help="Default: the study's strongest.")] = None,
    study: StudyFolder = Path(),
) -> None:
    """Say which other languages move when one is steered, from a finished study or atlas."""
    from isogloss.cli.predict import show_prediction

    _enter(study)
    show_prediction(source, target, model, alpha)


@app.command()
def steer(
    context: typer.Context,
    source: Source,
    target: Target,
    prompts: Annotated[
        list[str] | None, typer.Argument(metavar="[PROMPT]...", help="Default: the lines of standard input.")
    ] = None,
    model: CausalModel = None,
    method: Annotated[Method, typer.Option(help="`residual` is the difference of means.")] = Method.residual,
    layer: Layer = None,
    alpha: Strength = None,
    tokens: Annotated[int, typer.Option(min=1, max=4096, help="The length of an answer.")] = 40,
    as_json: Annotated[bool, typer.Option("--json", help="Print a JSON list.")] = False,
    study: StudyFolder = Path(),
) -> None:
    """Answer your own prompts without a push and with one, side by side."""
    from isogloss.cli.steer import steer_prompts
    from isogloss.cli.study_push import Asked

    _enter(study)
    asked = Asked(source, target, model, method.value, layer, alpha)
    steer_prompts(asked, [*(prompts or ()), *context.obj], tokens, as_json)


@app.command()
def export_vector(
    source: Source,
    target: Target,
    file: Annotated[Path, typer.Argument(help="A .gguf for llama.cpp, or a .safetensors for transformers.")],
    model: CausalModel = None,
    layer: Layer = None,
    alpha: Strength = None,
    study: StudyFolder = Path(),
) -> None:
    """Write the difference of two languages' means as a steering vector for other tools."""
    from isogloss.cli.export_vector import export_push
    from isogloss.cli.study_push import Asked

    file = file.absolute()
    _enter(study)
    export_push(Asked(source, target, model, Method.residual.value, layer, alpha), file)


@app.command()
def export_monitor(
    name: Annotated[str, typer.Argument(help="One of the study's `monitors`.")],
    file: Annotated[Path, typer.Argument(help="A .safetensors file.")],
    model: Annotated[str | None, typer.Option(metavar="NAME", help="Default: the only one.")] = None,
    label: Annotated[str | None, typer.Option(help="The label to detect. Default: the only one.")] = None,
    study: StudyFolder = Path(),
) -> None:
    """Write a monitor's direction, layer, pooling and thresholds, for use without isogloss."""
    from isogloss.cli import export_monitor

    file = file.absolute()
    _enter(study)
    export_monitor.export_monitor(name, file, model, label)


@app.command()
def audit(
    files: Annotated[
        list[Path] | None,
        typer.Argument(
            metavar="[FILE]...", help="Results, copies of figures, vectors, monitors, or one export."
        ),
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print the full graph.")] = False,
    reproduce: Annotated[
        bool, typer.Option("--reproduce", help="Compute it all again, and compare.")
    ] = False,
    study: StudyFolder = Path(),
) -> None:
    """Trace results to their word lists and weights, and check every hash."""
    from isogloss.cli.audit import audit_files

    with chdir(study):
        use_caches()
    raise typer.Exit(audit_files(study, files or [], as_json, reproduce))


@app.command()
def clean(
    dry_run: Annotated[bool, typer.Option("--dry-run", "-n", help="Only say what would be freed.")] = False,
    study: StudyFolder = Path(),
) -> None:
    """Show what the study holds, and free the results that its config no longer needs."""
    from isogloss.cli.clean import clean_study

    _enter(study)
    clean_study(dry_run)


@app.command()
def export(
    archive: Annotated[Path, typer.Argument(metavar="[ARCHIVE]", help="The zip file to write.")] = Path(
        "supplement.zip"
    ),
    with_data: Annotated[
        bool, typer.Option("--with-data", help="Pack your files whole, and not only what was read.")
    ] = False,
    partial: Annotated[bool, typer.Option("--partial", help="Export a study that is not finished.")] = False,
    study: StudyFolder = Path(),
) -> None:
    """Pack the config, the data that was read, tables, figures and records as an anonymous RO-Crate."""
    from isogloss.cli.export import write_export

    archive = archive.absolute()
    _enter(study)
    write_export(archive, with_data, partial)


def main() -> None:
    gc.set_threshold(
        200_000
    )  # imports make many objects and no garbage, and hunting for it slows each command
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
        gc.freeze()  # or the interpreter walks through them all on its way out
