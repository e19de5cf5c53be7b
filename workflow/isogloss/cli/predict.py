"""`isogloss predict`: who else moves when one language is steered toward another."""

from pathlib import Path

from isogloss.cli.terminal import console, show_table, warn
from isogloss.errors import UserError
from isogloss.languages import english_name, standard_code
from isogloss.provenance.audit.guard import vouch_for
from isogloss.provenance.jobs import Jobs
from isogloss.provenance.records import read_record
from isogloss.storage.tables import read_table
from isogloss.study.config import Study
from isogloss.study.loading import load_settings


def _code(study: Study, typed: str) -> str:
    named = {language.name.casefold(): code for code, language in study.languages.items() if language.name}
    code = named.get(typed.casefold()) or standard_code(typed)
    if code not in study.languages:
        raise UserError(
            f"The study has no {english_name(code)}. Give one of {', '.join(study.codes)}, or add it."
        )
    return code


def _show_fit(fit: dict[str, str]) -> None:
    sets = (("r", "all languages"), ("r_bystanders", "the bystanders"))
    found = [f"r = {float(fit[column]):.2f} over {name}" for column, name in sets if fit[column]]
    console.print(f"Measured against predicted: {', '.join(found) or 'too few languages for r'}.")
    console.print(
        f"All measure {float(fit['offset']):+.2f} from their prediction on average, a shift that it "
        f"leaves out; the mean error beyond that is {float(fit['mean_error']):.2f}.\n"
    )


def _show_model(
    study: Study, model: str, tables: dict[str, Path], source: str, target: str, alpha: float | None
) -> None:
    names = {code: language.name or english_name(code) for code, language in study.languages.items()}
    computed = (read_record(tables["leakage"]) or {})["settings"]["languages"]
    if added := [names[code] for code in study.codes if code not in computed]:
        console.print(f"{model}: not computed yet for {', '.join(added)}. Run the study.")
        if not {source, target} <= set(computed):
            return
    rows = read_table(tables["leakage"], source=source, target=target)
    if not rows:
        console.print(
            f"{model}: {names[source]} → {names[target]} has too few pairs or held-out words to steer.\n"
        )
        return
    strengths = {float(row["alpha"]): row["alpha"] for row in rows}
    if alpha is not None and alpha not in strengths:
        raise UserError(
            f"The study has no α of {alpha:g}. Give one of {', '.join(strengths.values())}, or add "
            "it to `steering.alphas`."
        )
    chosen = strengths[max(strengths) if alpha is None else alpha]
    rows = sorted(
        (row for row in rows if row["alpha"] == chosen), key=lambda row: -float(row["log_mass_change"])
    )
    console.print(
        f"{model}: {names[source]} → {names[target]} at α = {chosen}. Change in log probability mass:"
    )
    show_table(
        ["held-out words of", "role", "measured", "predicted", "words"],
        (
            [names.get(row["language"], row["language"]), row["role"]]
            + [f"{float(row[column]):+.2f}" for column in ("log_mass_change", "predicted")]
            + [row["n_words"]]
            for row in rows
        ),
    )
    if lacking := sorted(set(names) & set(computed) - {row["language"] for row in rows}):
        console.print(f"Too few held-out words of their own: {', '.join(names[code] for code in lacking)}.")
    _show_fit(read_table(tables["leakage_fit"], source=source, target=target, alpha=chosen)[0])


def show_prediction(typed_source: str, typed_target: str, model: str | None, alpha: float | None) -> None:
    study = load_settings()
    source, target = _code(study, typed_source), _code(study, typed_target)
    if source == target:
        raise UserError("Give two different languages.")
    if model and model not in study.models:
        raise UserError(f"The study has no model {model}. Give one of {', '.join(study.models)}.")
    jobs = Jobs.read(study)
    tables = {
        name: {table: Path(path) for table, path in jobs.one("leakage_tables", model=name).outputs.items()}
        for name in ([model] if model else study.models)
    }
    finished = {name: paths for name, paths in tables.items() if paths["leakage"].exists()}
    if not finished:
        raise UserError("The study has no leakage table yet. Make it with `isogloss run`.")
    if stale := vouch_for([path for paths in finished.values() for path in paths.values()], jobs):
        warn(stale)
    for name in tables:
        if name in finished:
            _show_model(study, name, finished[name], source, target, alpha)
        else:
            warn(f"{name} has no results. Run the study.")
