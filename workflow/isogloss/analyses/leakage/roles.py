"""The roles of a set of tokens under steering, and the kinds of steering vector in the table `sparing`."""

from isogloss.languages import script_name

SOURCE, TARGET, BYSTANDER, PLACEBO = "source", "target", "bystander", "placebo"
PUSHES = ("paper", "spared", "weakened", "source_only")
LUCK = 1 / 40  # the share of random vectors that would count as leaking
UNDETERMINED = "und"  # BCP 47 for no language. A placebo's code is this, or this and a script: `und-Geor`


def placebo_name(code: str) -> str:
    script = code.partition("-")[2]
    return f"{script_name(script)} script" if script else "other tokens"
