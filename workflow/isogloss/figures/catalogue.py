"""The names, order and colours of a study's languages and concepts."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from textwrap import wrap

import pandas as pd

from isogloss.concepts import ends
from isogloss.figures.colours import family_colour
from isogloss.figures.lettering import isolated
from isogloss.figures.style import INK

MARKERS = "osD^vP<>Xph*"
ACROSS = "#8c7a5b"
ACROSS_LABEL = "across families"
_TITLE_LETTERS = 21


@dataclass(frozen=True)
class Catalogue:
    languages: pd.DataFrame  # indexed by code
    concepts: pd.DataFrame  # indexed by name, in the order to draw
    colours: Mapping[str, str] = field(default_factory=dict)  # of families, where the study sets them

    @classmethod
    def of(
        cls, languages: pd.DataFrame, concepts: pd.DataFrame | None, colours: Mapping[str, str] | None = None
    ) -> "Catalogue":
        """Build it from the tables of those names. An atlas has no concepts."""
        concepts = pd.DataFrame(columns=["concept", "kind", "label"]) if concepts is None else concepts
        return cls(languages.set_index("language"), concepts.set_index("concept"), colours or {})

    def for_a_page(self) -> "Catalogue":
        """Return it with right-to-left names isolated for HTML. Figures do that to their finished text."""
        names = self.languages["name"].map(isolated)
        labels = [
            f"{names[row.source]} → {names[row.target]}" if row.kind == "contrast" else isolated(row.label)
            for row in self.concepts.itertuples()
        ]
        return replace(
            self, languages=self.languages.assign(name=names), concepts=self.concepts.assign(label=labels)
        )

    def keeping(self, codes: Collection[str]) -> "Catalogue":
        """Return the catalogue of these languages, with the contrasts between them and all relations."""
        lost = [name for name in self.contrasts if not {*ends(name)} <= {*codes}]
        concepts = self.concepts.drop(lost)
        return replace(self, languages=self.languages[self.languages.index.isin(codes)], concepts=concepts)

    @property
    def relation_names(self) -> list[str]:
        return list(self.concepts.label[self.concepts.kind == "relation"])

    @property
    def own_names(self) -> list[str]:
        """The names of languages, families and relations, which a user may have written in any script."""
        return list(dict.fromkeys([*self.languages["name"], *self.languages.family, *self.relation_names]))

    def in_english(self, name: str) -> str:
        """Return a substitute for one of `own_names`: its English name, or else a numbered one."""
        # Imported here because few figures need them.
        from isogloss.glottolog import family_of
        from isogloss.languages import english_name

        if codes := list(self.languages.index[self.languages["name"] == name]):
            return english_name(codes[0])
        families = list(self.family_colours)
        if name not in families:
            return f"relation {self.relation_names.index(name) + 1}"
        usual = self.languages.index.map(family_of)
        members = (self.languages.family == name).to_numpy()
        chief = usual[members][0]
        is_usual = pd.notna(chief) and chief not in families and (members == (usual == chief)).all()
        return str(chief) if is_usual else f"family {families.index(name) + 1}"

    @cached_property
    def _families(self) -> dict[str, str]:
        return dict(self.languages.family.items())

    @cached_property
    def family_colours(self) -> dict[str, str]:
        families = sorted(set(self.languages.family))
        return {name: self.colours.get(name) or family_colour(name) for name in families}

    @property
    def contrasts(self) -> list[str]:
        return list(self.concepts.index[self.concepts.kind == "contrast"])

    @property
    def paired_codes(self) -> list[str]:
        """The languages that are in a contrast."""
        paired = {code for contrast in self.contrasts for code in ends(contrast)}
        return [code for code in self.languages.index if code in paired]

    def name(self, language: str) -> str:
        return str(self.languages.at[language, "name"])

    def label(self, concept: str) -> str:
        return str(self.concepts.at[concept, "label"])

    def short(self, concept: str) -> str:
        """Return a concept's codes or its clipped label, for where names have no room."""
        if self.concepts.at[concept, "kind"] == "contrast":
            return "→".join(ends(concept))
        return label if len(label := self.label(concept)) <= 11 else f"{label[:10]}…"

    def title(self, concept: str) -> str:
        """Return the label, on more lines where one would not fit a small panel."""
        label = self.label(concept)
        if len(label) <= _TITLE_LETTERS:
            return label
        return label.replace(" → ", " →\n") if "→" in label else "\n".join(wrap(label, _TITLE_LETTERS))

    def group(self, concept: str) -> str:
        """Return the family of a language pair within one, or else `across families` or `relations`."""
        if self.concepts.at[concept, "kind"] == "relation":
            return "relations"
        families = {self._families[self.concepts.at[concept, end]] for end in ("source", "target")}
        return str(families.pop()) if len(families) == 1 else ACROSS_LABEL

    def group_colours(self, concepts: list[str] | None = None) -> dict[str, str]:
        groups = dict.fromkeys(map(self.group, concepts or self.concepts.index))
        return {
            group: ({"relations": INK, ACROSS_LABEL: ACROSS} | self.family_colours)[group] for group in groups
        }

    def colour(self, concept: str) -> str:
        return self.group_colours([concept])[self.group(concept)]

    def hue(self, language: str) -> str:
        return self.family_colours[self._families[language]]

    def marker(self, language: str) -> str:
        """Return a marker that differs from those of the language's relatives."""
        members = [code for code, family in self._families.items() if family == self._families[language]]
        return MARKERS[members.index(language) % len(MARKERS)]
