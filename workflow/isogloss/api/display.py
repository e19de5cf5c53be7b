"""The HTML summary that a `Results` or a `Measurement` shows in a notebook."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from jinja2 import Environment

from isogloss.analyses.measures import Measure
from isogloss.analyses.registry import headline_rows
from isogloss.study.config import Study
from isogloss.study.sources import named_languages

_MOST_NAMES = 16
_PAGE = """<div>
<p><b>{{ title }}</b><br>Languages: {{ languages }}</p>
{% if rows %}<table>
<tr><th></th>{% for model in models %}<th>{{ model }}</th>{% endfor %}</tr>
{% for label, cells in rows %}<tr><td style="text-align: left; white-space: pre">{{ label }}</td>
{%- for cell in cells %}<td>{{ cell }}</td>{% endfor %}</tr>
{% endfor %}</table>
<p>Most indented lines are controls: they repeat the measurement above them on noise.</p>{% endif %}
{% for note in notes %}<p>{{ note }}</p>{% endfor %}
</div>"""


def some(names: Sequence[str]) -> str:
    more = f" and {len(names) - _MOST_NAMES} more" if len(names) > _MOST_NAMES else ""
    return ", ".join(names[:_MOST_NAMES]) + more


class Overview(NamedTuple):
    title: str
    study: Study
    measures: Mapping[str, Mapping[str, Measure]]  # by model and name
    notes: Sequence[str]

    def html(self) -> str:
        languages = [f"{each['name']} ({code})" for code, each in named_languages(self.study).items()]
        rows = [(label, cells) for label, *cells in headline_rows(self.measures)]
        page = Environment(autoescape=True).from_string(_PAGE)
        shown = page.render(
            title=self.title, languages=some(languages), models=self.measures, rows=rows, notes=self.notes
        )
        return shown.replace("$", "<span>$</span>")  # Jupyter reads text between two $ signs as LaTeX
