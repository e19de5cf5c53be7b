"""The report on the atlas."""

from collections.abc import Iterator
from typing import Any

import pandas as pd

from isogloss.analyses.atlas.names import ALL, CROSSFIT, FAMILY, SCRIPT, SHARED_TOKENS, SHUFFLED, TOKEN_COUNTS
from isogloss.analyses.atlas.views import (
    MANY_UNKNOWN,
    caveats,
    confused_with,
    cosine_matrices,
    language_cards,
)
from isogloss.concepts import OK, TOO_FEW_TOKENS
from isogloss.figures.lettering import isolated
from isogloss.figures.style import stated
from isogloss.geometry.resampling import LEVEL
from isogloss.languages import script_name
from isogloss.report.sections import (
    NO,
    UNMEASURED,
    UNTESTABLE,
    YES,
    Answer,
    Bar,
    Highlight,
    Section,
    Summary,
    Topic,
    Widget,
    by_majority,
    by_share,
    listed,
    no_firmer_than,
)

_FEWEST_FOR_A_TEST = 5  # four languages have one quartet, which chance gets right one time in three
_TOO_FEW = "too few languages to test"
_FACTORS = {SHARED_TOKENS: "shared tokens", SCRIPT: "script", FAMILY: "family"}


def _names(rows: pd.DataFrame) -> str:
    return listed(rows["name"].map(isolated))


def _failures(placed: pd.DataFrame) -> dict[str, pd.DataFrame]:
    """Return the languages that the model is not shown to distinguish, by what they are confused with."""
    failed = placed[placed.known_apart == 0]
    others = pd.Series([confused_with(row) for row in failed.itertuples()], failed.index, dtype=str)
    return {str(other): failed[others == other] for other in others.value_counts().index}


def known_apart(atlas_languages: pd.DataFrame) -> Answer:
    placed = atlas_languages[atlas_languages.status == OK]
    if placed.empty:
        return Answer(UNMEASURED, "It needs two languages with tokens in both halves of the vocabulary.")
    passed = placed[placed.known_apart == 1]
    is_stable, size = (
        (placed.q < LEVEL) & (placed.own_nearest == 1),
        f"{len(passed)} of {len(atlas_languages)}",
    )
    sentence = (
        f"The model distinguishes {size} languages. A language's two halves have a median cosine of "
        f"{placed.split_cosine.median():z.2f}, against {placed.split_cosine_shuffled.median():z.2f} with "
        f"shuffled rows. For {is_stable.sum()} languages they agree by more than chance (q < {LEVEL}), and "
        "more than with any other language."
    )
    for other, rows in _failures(placed).items():
        sentence += f"\nNot distinguished from {other} ({len(rows)}): {_names(rows)}."
    weak = passed.loc[[row.Index for row in passed.itertuples() if any(caveats(row))]]
    if len(weak):
        sentence += f"\nThese pass only narrowly, or on few or unknown tokens: {_names(weak)}."
    caveat = f"{len(weak)} pass on thin evidence" * bool(len(weak))
    return Answer(by_share(len(passed), len(atlas_languages)), sentence, f"{size} languages", caveat)


def _language_summary(atlas_languages: pd.DataFrame) -> Iterator[Summary]:
    if len(placed := atlas_languages[atlas_languages.status == OK]):
        passed, failures = int(placed.known_apart.sum()), _failures(placed)
        sentence = f"The model distinguishes {passed} of {len(atlas_languages)} languages."
        if failures:
            counts = (f"{len(rows)} from {other}" for other, rows in failures.items())
            sentence += f" It is not shown to distinguish {', or '.join(counts)}."
        bars = [Bar(f"Not from {other}", len(rows)) for other, rows in failures.items()]
        bars.insert(0, Bar("Distinguished", passed))
        yield Summary(sentence, "Number of languages", bars, ".0f", reach=len(atlas_languages))


def _resting_on(atlas_languages: pd.DataFrame, answer: Answer) -> Answer:
    """Lower a verdict to that on the languages, since enciphered text reproduces the family tree too."""
    passed, count = int(atlas_languages.known_apart.sum()), len(atlas_languages)
    reason = f"the model distinguishes only {passed} of the {count} languages"
    return no_firmer_than(by_majority(passed, count), answer, reason)


def _fits(atlas_tree_fit: pd.DataFrame) -> dict[str, pd.DataFrame]:
    measured = atlas_tree_fit[atlas_tree_fit.status == OK]
    return {str(name): rows.set_index("estimator") for name, rows in measured.groupby("subset", sort=False)}


def _judged_fit(own: Any) -> str:
    """Say how the model's tree compares with chance, and with the tree from token counts."""
    if not own.p < LEVEL:
        return "is not shown to be nearer to the linguists' tree than chance"
    counts = "the tree from token counts, which needs no model"
    if own.gain_low > 0:
        return f"is nearer to the linguists' tree than chance, and nearer than {counts}"
    rival = "is further from it than" if own.gain_high < 0 else "is not shown to beat"
    return f"is nearer to the linguists' tree than chance, but {rival} {counts}"


def _fit_sentence(subset: str, fits: pd.DataFrame) -> str:
    own, where = fits.loc[CROSSFIT], "" if subset == ALL else f" in {script_name(subset)} script"
    return (
        f"Over the {own.n_languages} languages{where}, the model's tree {_judged_fit(own)}. Its quartet "
        f"distance is {own.quartet_distance:.2f} ({stated('p', float(own.p))}), against "
        f"{fits.quartet_distance[TOKEN_COUNTS]:.2f} from token counts and "
        f"{fits.quartet_distance[SHUFFLED]:.2f} with shuffled rows."
    )


def family_tree(atlas_tree_fit: pd.DataFrame, atlas_languages: pd.DataFrame) -> Answer:
    """Yes needs more than beating chance, since token counts recover much of the tree with no model."""
    if ALL not in (fits := _fits(atlas_tree_fit)):
        return Answer(UNMEASURED, "It needs four languages of which Glottolog groups two against the others.")
    own = fits[ALL].loc[CROSSFIT]
    shown = [
        name for name in list(fits)[:2] if name == ALL or fits[name].n_languages.iloc[0] < own.n_languages
    ]
    sentence = "\n".join(_fit_sentence(name, fits[name]) for name in shown)
    size = f"distance {own.quartet_distance:.2f}, token counts {fits[ALL].quartet_distance[TOKEN_COUNTS]:.2f}"
    if own.n_languages < _FEWEST_FOR_A_TEST:
        return Answer(UNTESTABLE, sentence, size, _TOO_FEW)
    verdict = YES if own.p < LEVEL and own.gain_low > 0 else NO
    return _resting_on(atlas_languages, Answer(verdict, sentence, size))


def _tree_summary(atlas_tree_fit: pd.DataFrame) -> Iterator[Summary]:
    if (fits := _fits(atlas_tree_fit).get(ALL)) is not None:
        distance = fits.quartet_distance
        yield Summary(
            f"The model's tree {_judged_fit(fits.loc[CROSSFIT])}: its distance is {distance[CROSSFIT]:.2f}, "
            f"and that of token counts {distance[TOKEN_COUNTS]:.2f}.",
            "Distance from the family tree (lower is better)",
            [
                Bar("The model", distance[CROSSFIT]),
                Bar("Token counts alone", distance[TOKEN_COUNTS], is_control=True),
                Bar("Noise (shuffled rows)", distance[SHUFFLED], is_control=True),
            ],
            reach=2 / 3,
        )


def _factors(atlas_factors: pd.DataFrame, estimator: str = CROSSFIT) -> pd.DataFrame:
    return atlas_factors[atlas_factors.estimator == estimator].set_index("factor")


def _judged_family(family: Any) -> tuple[str, str]:
    """Return the verdict on family's own effect, and the words for it."""
    if family.status != OK:
        return UNTESTABLE, "the effect of family cannot be separated from theirs"
    if family.n_languages < _FEWEST_FOR_A_TEST:
        return UNTESTABLE, "there are too few languages to test the effect of family"
    if family.q < LEVEL and family.coefficient > 0 and family.low > 0:
        return YES, "related languages are still closer"
    return NO, "family is not shown to bring languages any closer"


def _factor_finding(own: pd.DataFrame) -> str:
    best = own.r_alone.idxmax()
    return (
        f"How close two languages are is best predicted by their {_FACTORS[best]} "
        f"(r = {own.r_alone[best]:z.2f}). With script and shared tokens held fixed, "
        f"{_judged_family(own.loc[FAMILY])[1]}."
    )


def _effect(name: str, row: Any, control: Any) -> str:
    if row.status != OK:
        fault = "does not vary" if row.status == "constant" else "is determined by the other two factors"
        return f"The factor {name} {fault}."
    interval = f"{row.low:z.2f} to {row.high:z.2f} over languages; " if pd.notna(row.low) else ""
    return (
        f"For {name}, r is {row.r_alone:z.2f} (shuffled rows: {control.r_alone:z.2f}) and the coefficient is "
        f"{row.coefficient:z.2f} ({interval}{stated('q', row.q)}; shuffled rows: {control.coefficient:z.2f})."
    )


def _twin_sentences(atlas_twins: pd.DataFrame) -> Iterator[str]:
    twins = atlas_twins[atlas_twins.estimator == CROSSFIT].groupby(["differs_in", "language"])["rank"].min()
    for kind, ranks in twins.groupby("differs_in"):
        nearest = int((ranks == 1).sum())
        yield (
            f"A twin in another {kind} is the nearest neighbour of {nearest} of the {len(ranks)} languages "
            "that have one"
            + f", so a change of {kind} alone can move a language" * (nearest < len(ranks))
            + "."
        )


def family_or_script(
    atlas_factors: pd.DataFrame, atlas_twins: pd.DataFrame, atlas_languages: pd.DataFrame
) -> Answer:
    own, control = _factors(atlas_factors), _factors(atlas_factors, SHUFFLED)
    if own.coefficient.isna().all():
        return Answer(UNMEASURED, "It needs four languages that Glottolog has, and factors that differ.")
    family, script = own.loc[FAMILY], own.loc[SCRIPT]
    (verdict, _), said = _judged_family(family), [_factor_finding(own)]
    said += [_effect(name, own.loc[factor], control.loc[factor]) for factor, name in _FACTORS.items()]
    if verdict == NO and family.q < LEVEL and family.coefficient > 0:
        said.append("Family's interval includes 0, so with other languages it might add nothing.")
    if script.coefficient < 0 < script.r_alone:
        said.append(
            "Script's negative coefficient does not mean that one script sets languages apart: they are "
            "closer, but less so than their shared tokens alone would predict."
        )
    best = own.r_alone.idxmax()
    answer = Answer(
        verdict,
        "\n".join([*said, *_twin_sentences(atlas_twins)]),
        f"best predictor: {_FACTORS[best]}, r = {own.r_alone[best]:z.2f}",
        _TOO_FEW if family.n_languages < _FEWEST_FOR_A_TEST else "",
    )
    return _resting_on(atlas_languages, answer)


def _factor_summary(atlas_factors: pd.DataFrame) -> Iterator[Summary]:
    if (own := _factors(atlas_factors)).coefficient.notna().any():
        bars = [Bar(name.capitalize(), own.r_alone[factor]) for factor, name in _FACTORS.items()]
        yield Summary(_factor_finding(own), "Correlation r with closeness, each factor alone", bars)


def _warnings(atlas_languages: pd.DataFrame, atlas_map: pd.DataFrame) -> Iterator[str]:
    table, has_unknown = atlas_languages, atlas_languages.unknown_share > MANY_UNKNOWN
    faults = {
        "Left out of the atlas, since their texts have too few tokens": table.status == TOO_FEW_TOKENS,
        f"In these languages, over {MANY_UNKNOWN:.0%} of the tokens are unknown to the tokenizer. They "
        "are left out of a language's vector, and make its text look short": has_unknown,
        "Only part of these texts is counted, so that all have as many tokens as the shortest": (
            table.n_counted < table.n_sentences
        ),
        "Glottolog lacks these, so the tests of family leave them out": table.language.isin(
            atlas_map.language[atlas_map.in_glottolog == 0]
        ),
    }
    yield from (f"{fault}: {_names(table[found])}." for fault, found in faults.items() if found.any())


_METHOD = """
The atlas gives each language one vector: the mean unembedding row of the tokens in its text, less that of the
average language. Two languages are close if their vectors have a high cosine. The vocabulary is cut into two
halves, and each half gives its own vector. A cross-fitted cosine compares one language's first half with
another's second, so that no token is on both sides. The control is shuffled rows, which gives each token
another token's row.

The model distinguishes a language if its two halves agree more with each other than with any other language,
and it passes two placebos. It must lie far from its own text enciphered, with letters of similar frequency
swapped, since gibberish has a place of its own too. And it must differ from its nearest neighbour by more
than two samples of one text do. This does not show that the model understands the language.

The cosines give a tree, which is compared with the linguists' family tree in Glottolog. The quartet distance
is the share of sets of four languages that the two trees group differently: 0 is the same tree, and 0.67 is
chance. The baseline is a tree from token counts, which uses only how often each token occurs in each
language's text.

Three factors might make two languages close: family (how many of Glottolog's groups hold both), script
(whether they are written in the same one), and shared tokens (how similar their token counts are). The
correlation r says how well one factor alone predicts the cosine, where 1 is perfectly. The factors go
together, since languages in one script share tokens. So each also has a regression coefficient, which is what
it adds when the other two are held fixed. Twins are a second check. They are one language in two scripts or
two regions, so if family mattered most, each would be the other's nearest neighbour.
"""
_DISTINGUISHED = "Does the model distinguish each language from all the others?"
_TREE = "Does the model recover the family tree better than token counts do?"
_FAMILY = "Does family bring languages together, beyond script and shared tokens?"

SECTION = Section(
    {_DISTINGUISHED: known_apart, _TREE: family_tree, _FAMILY: family_or_script},
    _warnings,
    [
        Widget("finder", "Find a language", language_cards, finds_languages=True),
        Widget("cosines", "The cosine of any two languages", cosine_matrices),
    ],
    _METHOD,
    [
        Highlight(25, _DISTINGUISHED, _language_summary),
        Highlight(26, _TREE, _tree_summary),
        Highlight(27, _FAMILY, _factor_summary),
    ],
    Topic(
        "An atlas of languages",
        "It gives each language one vector, made from the model's vectors for the tokens of its text, and "
        "asks which languages lie close together, and why.",
    ),
)
