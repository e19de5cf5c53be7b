"""The object that declares an analysis, and the checks that the declaration is complete."""

from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass, field
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any

from isogloss import bundle
from isogloss.analyses.measures import Label, Measure
from isogloss.errors import UserError
from isogloss.report.contents import CATALOGUE, Entry, call_with, tables_read

if TYPE_CHECKING:
    from isogloss.report.sections import Section


@dataclass(frozen=True)
class Analysis:
    """What an analysis adds to the report, the headlines and a paper. Its rule file declares its jobs."""

    figures: Mapping[str, Entry] = field(default_factory=dict)  # by the rule that draws each
    # Yields the headline numbers. Its arguments are tables, by name, and each number needs a label.
    measures: Callable[..., Iterable[Measure]] = lambda: ()
    labels: Mapping[str, Label] = field(default_factory=dict)
    # Where its `Section` is, as `module:name`. That needs pandas, so only the report's job imports it.
    section: str | None = None
    name: str = ""  # of its folder, which `load_analysis` fills in

    def fault(self, problem: str) -> UserError:
        return UserError(f"The analysis in {bundle.ANALYSES / self.name}: {problem}")

    def _require_file(self, name: str, purpose: str) -> None:
        if not (bundle.ANALYSES / self.name / name).is_file():
            raise self.fault(f"there is no {name}. Write {purpose} there.")

    def _require_tables(self, reader: str, read: Iterable[str], tables: Collection[str]) -> None:
        for name in (name for name in read if name not in tables):
            raise self.fault(
                f"`{reader}` reads the table `{name}`, which the target in {self.name}.smk does not list. "
                f"Add it there, or read one of {', '.join(sorted(tables))}."
            )

    def check_folder(self) -> None:
        """Refuse a figure without a caption, and a module that the declaration leaves out."""
        for step in self.figures:
            self._require_file(f"{step}.rst", "the figure's caption")
        for module, member, declared in (
            ("section", "section", self.section),
            ("headlines", "labels", self.labels),
        ):
            if not declared and (bundle.ANALYSES / self.name / f"{module}.py").is_file():
                raise self.fault(f"it has a {module}.py, but its `Analysis` has no `{member}`. Declare it.")

    def check_rules(self, is_rule: Callable[[str], bool], tables: Collection[str]) -> None:
        """Refuse figures that no rule draws, and headlines that read other tables than these."""
        for step in (step for step in self.figures if not is_rule(step)):
            raise self.fault(f"`figures` has `{step}`, which is not a rule. Name each figure by its rule.")
        self._require_tables("measures", tables_read(self.measures), tables)

    def load_section(self, tables: Collection[str]) -> "Section":
        """Import the analysis's part of the report, and refuse it if it reads other tables than these."""
        from isogloss.report.sections import Section

        try:
            section = resolve_name(self.section) if self.section else Section()
        except (ImportError, AttributeError) as error:
            raise self.fault(f"its `section` cannot be loaded ({error}). Give it as `module:name`.") from None
        if not isinstance(section, Section):
            raise self.fault(f"{self.section} is not a `Section`. Give one as `module:name`.")
        functions = [*section.questions.values(), section.warnings, *(each.data for each in section.widgets)]
        functions += [each.summaries for each in section.highlights]
        for function in filter(None, functions):
            self._require_tables(function.__name__, tables_read(function), {*tables, CATALOGUE})
        for widget in section.widgets:
            self._require_tables(widget.name, widget.tables, tables)
            self._require_file(f"{widget.name}.js", "the script that draws the widget")
        return section

    def headlines(self, tables: Mapping[str, Any]) -> list[Measure]:
        """Return the headline numbers of one model, or none if a table that they need was not made."""
        found = list(call_with(tables, self.measures) or ())
        for measure in (measure for measure in found if measure.name not in self.labels):
            raise self.fault(f"the headline `{measure.name}` has no label. Add it to `labels`.")
        return found
