"""`isogloss predict`: which other languages move when a model is steered from one language to another."""

from pathlib import Path

from isogloss.analyses.atlas.forecast import Forecast
from isogloss.analyses.leakage.roles import PLACEBO, placebo_name
from isogloss.analyses.measures import Rows, where
from isogloss.audit.guard import vouch_for
from isogloss.cli.choices import chosen_push
from isogloss.cli.forecast import MEANING, show_agreement, show_forecast
from isogloss.cli.terminal import console, show_table, warn
from isogloss.concepts import contrast_name
from isogloss.engine.dag import Jobs
from isogloss.errors import UserError
from isogloss.languages import english_name
from isogloss.storage.tables import read_table
from isogloss.store.migrate import require_shifts
from isogloss.store.records import read_record
from isogloss.study.config import Study
from isogloss.study.loading import load_settings

_STEPS = ("leakage_tables", "atlas_similarity_tables")


def _signed(cell: str) -> str:
    return f"{float(cell):+z.2f}" if cell else "-"


def _show_fit(fit: dict[str, str], leaks: Rows, names: dict[str, str]) -> None:
    console.print(
        "The shift is how far steering raises the words' logits, relative to the average token. The forecast "
        "predicts the shift from the language's training words. Log mass is the change in the words' log "
        "probability, which rises for every token when the source language falls. A bystander is a language "
        "that is neither source nor target."
    )
    if fit["forecast_r"]:
        console.print(
            f"Over the bystanders, shift and forecast correlate with r = {float(fit['forecast_r']):z.2f}."
        )
    for row in leaks:
        moved = ", ".join(names.get(code, code) for code in row["leaks_to"].split())
        console.print(f"Shifted by more than placebos and random vectors explain: {moved or 'no bystander'}.")
    console.print()


def _names(study: Study) -> dict[str, str]:
    return {code: language.name or english_name(code) for code, language in study.languages.items()}


def _show_measured(
    study: Study,
    model: str,
    tables: dict[str, Path],
    forecasts: tuple[Forecast, Forecast] | None,
    source: str,
    target: str,
    alpha: float | None,
) -> bool:
    """Print the measured shifts for one model. Return False if this language pair has none."""
    names = _names(study)
    computed = (read_record(tables["leakage"]) or {})["settings"]["languages"]
    if added := [names[code] for code in study.codes if code not in computed]:
        console.print(f"{model}: not computed yet for {', '.join(added)}. Run the study.")
        if not {source, target} <= set(computed):
            return False
    leakage = read_table(tables["leakage"])
    rows = where(leakage, source=source, target=target)
    if all(row["role"] == PLACEBO for row in rows):
        console.print(
            f"{model}: {names[source]} → {names[target]} has too few pairs or held-out words to steer.\n"
        )
        return False
    strengths = {float(row["alpha"]): row["alpha"] for row in rows}
    if alpha is not None and alpha not in strengths:
        raise UserError(
            f"The study has no α of {alpha:g}. Give one of {', '.join(strengths.values())}, or add "
            "it to `steering.alphas`."
        )
    chosen = strengths[max(strengths) if alpha is None else alpha]
    rows = sorted(where(rows, alpha=chosen), key=lambda row: (row["role"] == PLACEBO, -float(row["shift"])))
    console.print(f"{model}: {names[source]} → {names[target]} at α = {chosen}")
    moves = forecasts[0].moves(source, target) if forecasts else {}
    atlas = {code: f"{float(chosen) * move:+z.2f}" for code, move in moves.items()}
    show_table(
        [
            "held-out words of",
            "role",
            "shift",
            "forecast",
            "log mass",
            "words",
            *(["atlas"] if atlas else []),
        ],
        (
            [
                placebo_name(code) if row["role"] == PLACEBO else names.get(code, code),
                row["role"],
                *(_signed(row[column]) for column in ("shift", "forecast", "log_mass_change")),
                row["n_words"],
                *([atlas.get(code, "-")] if atlas else []),
            ]
            for row in rows
            for code in [row["language"]]
        ),
    )
    if lacking := sorted(set(names) & set(computed) - {row["language"] for row in rows}):
        console.print(f"Too few held-out words of their own: {', '.join(names[code] for code in lacking)}.")
    fits, leaks = (
        read_table(tables[name], source=source, target=target, alpha=chosen)
        for name in ("leakage_fit", "leaks")
    )
    _show_fit(fits[0], leaks, names)
    if forecasts:
        show_agreement(forecasts, rows, leakage)
    return True


def _finished_tables(jobs: Jobs, model: str) -> dict[str, Path]:
    makers = (job for step in _STEPS for job in jobs.of(step, model=model))
    paths = ({name: Path(path) for name, path in job.outputs.items()} for job in makers)
    return {name: path for own in paths if any(map(Path.exists, own.values())) for name, path in own.items()}


def _nothing_to_show(study: Study, contrast: str) -> UserError:
    if contrast in study.contrasts and not study.is_atlas:
        target = "" if "leakage" in study.analyses else " leakage"
        return UserError(f"The study has no leakage table yet. Make it with `isogloss run{target}`.")
    if "atlas" in study.analyses:
        return UserError("The study has no atlas yet. Make it with `isogloss run`.")
    return UserError(
        f"The study does not measure {contrast}. Add it to `contrasts:` and run `leakage`, or predict every "
        "pair from `isogloss run atlas`."
    )


def show_prediction(typed_source: str, typed_target: str, model: str | None, alpha: float | None) -> None:
    study = load_settings()
    source, target = chosen_push(study, (typed_source, typed_target), model, alpha)
    jobs, contrast = Jobs.read(study), contrast_name(source, target)
    tables = {name: _finished_tables(jobs, name) for name in ([model] if model else study.models)}
    measured = {name for name, own in tables.items() if "leakage" in own and contrast in study.contrasts}
    placed = {name for name, own in tables.items() if "atlas_products" in own}
    if not measured | placed:
        raise _nothing_to_show(study, contrast)
    for name in measured:
        require_shifts(tables[name]["leakage"])
    if stale := vouch_for([path for own in tables.values() for path in own.values()], jobs):
        warn(stale)
    for name, own in tables.items():
        forecasts = Forecast.read(own) if name in placed else None
        if name in measured and _show_measured(study, name, own, forecasts, source, target, alpha):
            continue
        if forecasts:
            strength = (max(study.steering.alphas) or 1) if alpha is None else alpha
            show_forecast(name, forecasts[0], _names(study), source, target, strength)
        elif name not in measured:
            warn(f"{name} has no results. Run the study.")
    if placed:
        console.print(MEANING)
