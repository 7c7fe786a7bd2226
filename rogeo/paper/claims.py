"""What the paper states. We have its abstract, introduction and section openings, not its tables.

- It uses 12 UCI data sets, and its text names five of them.
- Ten sets have more characteristic boundary points (CBPs) than rows; bre and brc do not.
- ROGE matches OGE's accuracy in less space and training time, once the best number of nodes for a
  data set has been found. Finding that number is very slow.
- Lambda controls robustness to noise. It does not say which noise, and we test wrong labels.

`rogeo.experiment.report.paper.claims` sets these beside what a run measures.
"""

CITATION = (
    'Li, Meng and Gui, "Random optimized geometric ensembles", Neurocomputing 94 (2012) 159-163, '
    "doi:10.1016/j.neucom.2012.03.005"
)
NAMED_SETS = ("sph", "cvr", "bas", "bre", "brc")
STATED_CBPS = {"sph": 17270, "cvr": 5258, "bas": 2887}
FEWER_CBPS_THAN_ROWS = ("bre", "brc")
