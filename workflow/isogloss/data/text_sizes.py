"""Languages that are counted on texts of different sizes differ for that reason alone.

A token weighs the root of its count, so the longer a text, the more of the weight is on rare tokens.
"""

from collections.abc import Mapping

_MOST_UNEQUAL = 1.5


def unequal_texts(sentences: Mapping[str, int]) -> list[str]:
    """A warning, if there is cause for one. `sentences` is how many are counted in each language."""
    ordered = sorted(sentences, key=lambda code: (sentences[code], code))
    if not ordered or sentences[ordered[-1]] <= _MOST_UNEQUAL * sentences[ordered[0]]:
        return []
    least, most = ordered[0], ordered[-1]
    return [
        f"Tokens are counted in {sentences[least]:,} sentences of {least} and {sentences[most]:,} of {most}. "
        "A longer text gives rare tokens more weight, and that alone makes a stable direction. "
        f"Set `text_sentences: {sentences[least]}`, or give {least} more text."
    ]
