# A few seconds' worth of table2, to try the runner.
title: A quick look at OGE and ROGE
datasets: [cvr, ion, hab]
cv: {folds: 5, repeats: 1, seed: 0}
scaling: dataset
timed_folds: 1
methods:
  OGE: {model: oge, params: {fit_intercept: false}}
  ROGE: {model: roge, params: {fit_intercept: false, n_nodes: auto}}
