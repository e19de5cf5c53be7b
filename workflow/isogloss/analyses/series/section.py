"""The report on a series. Each function is given the rows of one series."""

from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

import pandas as pd

from isogloss.analyses.series import statuses
from isogloss.concepts import OK
from isogloss.figures.catalogue import Catalogue
from isogloss.names import counted
from isogloss.report.sections import (
    NO,
    UNMEASURED,
    YES,
    Answer,
    Bar,
    Highlight,
    Section,
    Summary,
    Topic,
    listed,
)
from isogloss.storage.frames import read_frame

_MOST_GROUPS, _MOST_BARS = 5, 6
_METHOD = f"""
Training may rotate a model's hidden space, so two checkpoints' directions cannot be compared directly. What
can be compared is the score that a language's direction gives each token. A language's drift is how much the
scores of its own held-out tokens have changed since the first step, and 0 is no change. The control is the
same change for other tokens that are as frequent.

A language has moved if its drift is at least {statuses.LEAST_RATIO} times its control, and a rank test passes
after correction for all the languages and steps. Drift reads the unembedding alone: it says where training
has acted, and not whether the model got better or worse.
"""


def _steps(numbers: Iterable[int]) -> str:
    named = pd.Series([f"{int(number)}" for number in sorted(set(numbers))])
    return f"step{'s' * (len(named) > 1)} {listed(named)}"


def _when(rows: pd.DataFrame, name: str) -> str:
    """Say when a language first moved, whether that lasted, and how far it was at the most."""
    moved = rows[rows.moved == 1]
    peak, first, last = moved.loc[moved.drift.idxmax()], moved.step.min(), moved.step.max()
    when = f"from step {first}" if last == rows.step.max() else f"from step {first} until step {last}"
    when = f"at step {first}" if first == last else when
    size = f"{'up to ' * int(first != last)}{peak.drift:.2g}, against a control of {peak.control:.2g}"
    return f"{name} {when} (a drift of {size})"


def _unmeasured(drift: pd.DataFrame) -> Answer:
    if (drift.status == statuses.SAME_UNEMBEDDING).any():
        return Answer(
            UNMEASURED,
            "Training has left the unembedding unchanged, as most adapters do, so drift is zero whatever "
            "else has changed. To see the rest of the model, give the series analyses: [probes, layers].",
        )
    return Answer(UNMEASURED, "No language has been measured at two steps yet.")


def which_moved(drift: pd.DataFrame, catalogue: Catalogue) -> Answer:
    if (tested := drift[drift.status == OK]).empty:
        return _unmeasured(drift)
    extent = f"{counted(tested.language.nunique(), 'language')}, up to step {tested.step.max()}"
    order = tested[tested.moved == 1].groupby("language").drift.max().sort_values(ascending=False).index
    if order.empty:
        largest = tested.loc[tested.drift.idxmax()]
        return Answer(
            NO,
            f"No language moved beyond its control, of {extent}. The largest drift is that of "
            f"{catalogue.name(largest.language)}: {largest.drift:.2g} against {largest.control:.2g}.",
        )
    said = [_when(tested[tested.language == code], catalogue.name(code)) for code in order]
    others = f" So did {listed(pd.Series(map(catalogue.name, order[_MOST_GROUPS:])))}." * (
        len(order) > _MOST_GROUPS
    )
    return Answer(
        YES,
        f"Of {extent}, {len(order)} moved: {'; '.join(said[:_MOST_GROUPS])}.{others}",
        listed(pd.Series(map(catalogue.name, order))),
    )


def _same_steps(series_steps: pd.DataFrame) -> Iterator[str]:
    only_rows = series_steps[series_steps.same_weights_as.isna()]
    for what, rows, column in (
        ("weights", series_steps, "same_weights_as"),
        ("unembedding", only_rows, "same_unembedding_as"),
    ):
        groups = [_steps([first, *later.step]) for first, later in rows.groupby(column)]
        if groups:
            more = f"; and {len(groups) - _MOST_GROUPS} more such sets" * (len(groups) > _MOST_GROUPS)
            yield f"These have the same {what}: {'; '.join(groups[:_MOST_GROUPS])}{more}."


def _gaps(drift: pd.DataFrame, catalogue: Catalogue) -> Iterator[str]:
    def names(rows: pd.DataFrame) -> str:
        return listed(rows.language.drop_duplicates().map(catalogue.name))

    if len(rows := drift[drift.status == statuses.DELETED]):
        yield (
            f"Not measured at {_steps(rows.step)}: {names(rows)}. The weights were deleted before they "
            "were read with the current languages and settings."
        )
    for since, rows in drift[drift.since > drift.step.min()].groupby("since"):
        yield f"Drift counts from {_steps([since])}, and not from the first step, for {names(rows)}."
    if len(rows := drift[drift.status == statuses.OTHER_TOKENS]):
        yield f"The vocabulary at {_steps(rows.step)} is not the first step's, so drift is not measured."
    if len(rows := drift[drift.status == statuses.TOO_FEW]):
        yield f"Too few tokens of their own to measure drift: {names(rows)}. A longer text may give more."


def cautions(drift: pd.DataFrame, series_steps: pd.DataFrame, catalogue: Catalogue) -> Iterator[str]:
    yield from _same_steps(series_steps)
    yield from _gaps(drift, catalogue)


def in_words(tables: Mapping[str, Path]) -> Iterator[str]:
    """Yield what the report says of each series, from the outputs of `drift_tables`."""
    drift, steps = read_frame(tables["drift"]), read_frame(tables["series_steps"])
    catalogue = Catalogue.of(read_frame(tables["series_languages"]), None)
    for name, own in drift.groupby("series"):
        yield f"{name}: {which_moved(own, catalogue).sentence}"
        yield from (f"  {each}" for each in cautions(own, steps[steps.series == name], catalogue))


def _language_summary(drift: pd.DataFrame, catalogue: Catalogue) -> Iterator[Summary]:
    if (tested := drift[drift.status == OK]).empty:
        return
    peaks = tested.sort_values(["moved", "drift"], ascending=False, kind="stable").drop_duplicates("language")
    top, moved = peaks.iloc[0], peaks.language[peaks.moved == 1].map(catalogue.name)
    found = f"{len(moved)} of {len(peaks)} languages moved: {listed(moved)}" if len(moved) else "None moved"
    bars = [Bar(catalogue.name(row.language), row.drift) for row in peaks[: _MOST_BARS - 1].itertuples()]
    yield Summary(
        f"{found}. The drift of {catalogue.name(top.language)} reaches {top.drift:.2g}, against "
        f"{top.control:.2g} for other tokens that are as frequent.",
        "Greatest drift (0 is no change)",
        [bars[0], Bar("Its control", top.control, is_control=True), *bars[1:]],
        ".4f",
        reach=statuses.LEAST_DRIFT,
    )


def _by_step(rows: pd.DataFrame, column: str) -> list[Bar]:
    """Return a bar for each of a few steps, evenly spread from the first to the last."""
    places = sorted({round(share * (len(rows) - 1) / (_MOST_BARS - 1)) for share in range(_MOST_BARS)})
    return [Bar(f"Step {rows.step.iloc[place]}", rows[column].iloc[place]) for place in places]


def _step_summary(drift: pd.DataFrame, catalogue: Catalogue) -> Iterator[Summary]:
    if len(moved := drift[(drift.status == OK) & (drift.moved == 1)]):
        code = moved.language[moved.drift.idxmax()]
        rows, name = drift[(drift.status == OK) & (drift.language == code)], catalogue.name(code)
        yield Summary(
            f"The language that moved most is {_when(rows, name + ',')}.",
            f"Drift of {name}",
            _by_step(rows, "drift"),
            ".4f",
            reach=statuses.LEAST_DRIFT,
        )


def _direction_summary(series: pd.DataFrame) -> Iterator[Summary]:
    if len(rows := series[series.measure == "median_heldout_cosine"].dropna(subset="value")) > 1:
        first, last = rows.iloc[0], rows.iloc[-1]
        yield Summary(
            "A language pair's direction is estimated from two separate sets of words. Their median "
            f"agreement is {first.value:z.2f} at step {first.step}, and {last.value:z.2f} at step "
            f"{last.step}.",
            "Agreement of two sets of words (cosine)",
            _by_step(rows, "value"),
        )


_QUESTION = "Did training move any language?"

SECTION = Section(
    {_QUESTION: which_moved},
    warnings=cautions,
    method=_METHOD,
    highlights=[
        Highlight(1, _QUESTION, _language_summary),
        Highlight(2, "When did it move?", _step_summary),
        Highlight(3, "How consistent are the languages' directions, before and after?", _direction_summary),
    ],
    topic=Topic(
        "What training did to a model's languages",
        "It follows the checkpoints of a training run, and measures each language's drift: how much the "
        "model's representation of that language's tokens has changed.",
    ),
)
