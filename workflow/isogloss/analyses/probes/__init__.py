"""Do the directions tell languages' contexts apart?"""

from isogloss.report.contents import Entry

FIGURES = {
    "probe_figure": Entry("Probes", "Probes", "Figures 3, 5-7 and 11-14"),
    "probe_auc_figure": Entry("Probes", "Probe AUC"),
}
