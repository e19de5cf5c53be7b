"""The part of `isogloss predict` that ranks languages from the atlas, and says how good that ranking is."""

from collections.abc import Mapping
from statistics import median

from isogloss.analyses.atlas.forecast import Forecast, agreements
from isogloss.analyses.measures import Rows, strongest
from isogloss.cli.terminal import console, show_table
from isogloss.geometry.bystanders import RankAgreement

MEANING = (
    "The atlas's number is α⟨ḡ, m(language)⟩: how far the language's mean token lies along the steering "
    "vector, relative to the atlas's average language. It differs from the measured shift by the model's "
    "logit scale, and by an amount that all languages share. Read it as a ranking."
)


def show_forecast(
    model: str, forecast: Forecast, names: Mapping[str, str], source: str, target: str, alpha: float
) -> None:
    push = f"{model}: {names[source]} → {names[target]}"
    unplaced = ", ".join(name for code, name in names.items() if code not in forecast.codes)
    if unplaced:
        console.print(f"{model}: not in the atlas, for too few tokens or because it has not run: {unplaced}.")
    if not {source, target} <= set(forecast.codes):
        return
    if not (moves := forecast.moves(source, target)):
        console.print(
            f"{push}: the atlas cannot tell these two apart, so it has no direction to steer along.\n"
        )
        return
    console.print(f"{push} at α = {alpha:g}. Predicted from the atlas, and not measured:")
    roles = {source: "source", target: "target"}
    show_table(
        ["language", "role", "atlas"],
        (
            [names.get(code, code), roles.get(code, "bystander"), f"{alpha * moves[code]:+z.2f}"]
            for code in sorted(moves, key=lambda code: -alpha * moves[code])
        ),
    )


def _summed_up(found: list[RankAgreement]) -> list[str]:
    right = sum(each.top_right for each in found)
    return [f"{median(each.rho for each in found):z.2f}", f"{round(right, 1):g} of {len(found)}"]


def show_agreement(forecasts: tuple[Forecast, Forecast], push: Rows, leakage: Rows) -> None:
    """Print how well the atlas ranks the measured bystanders, for this pair and over all measured pairs."""
    samples = {"this pair": push, "all measured pairs, median": strongest(leakage)}
    rows = [
        [name, predictor, *_summed_up([each[place] for each in found])]
        for name, sample in samples.items()
        if (found := agreements(forecasts, sample))
        for place, predictor in enumerate(("the atlas", "baseline: token counts"))
    ]
    if rows:
        console.print("The bystanders' measured order, against their order in the atlas:")
        show_table(["", "predicted from", "rank correlation", "top bystander right"], rows)
    else:
        console.print("Too few bystanders were measured to compare their order with the atlas's.\n")
