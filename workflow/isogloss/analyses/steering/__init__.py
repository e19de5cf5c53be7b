"""What does a push along a direction do to the next token?"""

from isogloss.report.contents import Entry

FIGURES = {
    "steering_figure": Entry("Next word", "The sweep"),
}
