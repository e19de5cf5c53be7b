"""Scores new texts with a monitor that `isogloss export-monitor` wrote. docs/monitors.md has an example."""

import warnings
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np

from isogloss.data.files.text import clean
from isogloss.data.labelled import require_width
from isogloss.errors import UserError
from isogloss.geometry.arrays import Floats, Mask
from isogloss.languages import standard_code
from isogloss.storage.monitors import read_exported_monitor


class Monitor:
    """Scores new texts with a monitor: a linear probe at one layer, with a threshold for each language.

    `file` is a `.safetensors` file that `isogloss export-monitor` wrote. The attribute `direction` is the
    probe's weight vector, `label` is the label that it detects, and `layer` is the layer that it reads.
    `thresholds` maps language codes to thresholds, and `about` has all of the file's metadata.
    """

    def __init__(self, file: str | Path) -> None:
        path = Path(file).expanduser()
        if not (found := path.is_file() and read_exported_monitor(path)):
            raise UserError(
                f"{path} is not an exported monitor. Write one with `isogloss export-monitor NAME FILE`."
            )
        self.direction, self.about = found.direction, found.about
        self.label: str = self.about["label"]
        self.layer: int = self.about["layer"]
        self.thresholds: dict[str, float] = self.about["thresholds"]

    def threshold(self, language: str | None = None) -> float:
        """Return the threshold for `language`, a code or a name. By default it is the training language's.

        Warns if the probe fails in that language, and raises `UserError` if the study lacked the language.
        """
        if language is None:
            return float(self.about["threshold"])
        if (code := standard_code(language)) not in self.thresholds:
            raise UserError(
                f"The monitor has no threshold for `{code}`. Add that language to its study and export it "
                "again, or give no language, to use the training language's threshold."
            )
        if code in self.about["failing"]:
            warnings.warn(f"The monitor's direction fails in `{code}`: no threshold fixes it.", stacklevel=2)
        return self.thresholds[code]

    def scores(self, model: Any, tokenizer: Any, texts: str | Iterable[str]) -> Floats:
        """Return a NumPy array with the probe's score for each of `texts`, a string or a list of strings.

        `model` and `tokenizer` must be those that the monitor was made for, as `Results.load` returns them. A
        higher score is more like `label`. A text that is too long is truncated, with a warning.
        """
        from isogloss.model.pooling import Framing, scoring_states

        cleaned = [clean(text) for text in ([texts] if isinstance(texts, str) else texts)]
        if not cleaned:
            return np.zeros(0)
        if not all(cleaned):
            raise UserError(f"Text {cleaned.index('') + 1} is empty, so it has no score. Leave it out.")
        framing = Framing(*(self.about[key] for key in ("start_ids", "end_ids", "most_tokens")))
        ids = tokenizer([*cleaned, "."], add_special_tokens=False, split_special_tokens=True, verbose=False)[
            "input_ids"
        ]
        if cut := sum(len(each) > framing.room for each in ids):
            warnings.warn(
                f"Only the first {framing.room} tokens are read in {cut} of the texts.", stacklevel=2
            )
        framed = [framing.framed(each) or ids[-1] for each in ids[:-1]]
        states = scoring_states(model, framed, self.layer, self.about["pooling"])
        require_width(self.about["monitor"], len(self.direction), states.shape[1])
        return states @ self.direction

    def flags(
        self, model: Any, tokenizer: Any, texts: str | Iterable[str], language: str | None = None
    ) -> Mask:
        """Return a Boolean array that is True where a text's score is above the threshold for `language`.

        The arguments are those of `scores` and `threshold`.
        """
        threshold = self.threshold(language)
        return self.scores(model, tokenizer, texts) > threshold
