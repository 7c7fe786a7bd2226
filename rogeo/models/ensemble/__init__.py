"""The geometric ensemble, which is ours and not the paper's. docs/ensemble.md has the formulas.

`classifier` is the estimator, `fit` the order of its steps, and `settings` its hand-set numbers.
`warped_kernel` defines the similarity and `learning` learns it. `weights` and `calibration` fit the
scores, `scorer` predicts, and `shapley` explains.
"""
