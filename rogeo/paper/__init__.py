"""The paper, in plain NumPy.

Li, Meng and Gui, "Random optimized geometric ensembles", Neurocomputing 94 (2012), 159-163.

- `method` is OGE and ROGE, step by step in the paper's order. Start there.
- `sizing` is our answer to the paper's open problem, of how many nodes ROGE needs.
- `claims` is what the paper states about its results.

This code is the definition. `rogeo.TextbookEnsemble` runs it as a scikit-learn classifier.
`rogeo.OGEClassifier` and `rogeo.ROGEClassifier` get the same results faster from `rogeo.engine`,
and are tested against it.
"""
