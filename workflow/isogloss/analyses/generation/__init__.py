"""Does a push change the language of generated text?"""

from isogloss.report.contents import Entry

FIGURES = {
    "generation_figure": Entry("Generated text", "Generation"),
}
