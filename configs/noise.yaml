# The paper says that lambda controls robustness to noise. Does it, if the noise is wrong labels?
title: Does OGE's smoothing resist label noise?
datasets: [sph, cvr, bas, bre, brc, ion, son, pim, liv, hab, ger, ttt]
cv: {folds: 10, repeats: 1, seed: 0}
scaling: fold
timed_folds: 0
conditions:
  label_noise: [0, 0.1, 0.2, 0.3]
methods:
  OGE: {model: oge}
  # The same hyperplanes with almost no smoothing.
  Unsmoothed: {model: oge, params: {lam: 1e-3}}
  # The boundary that OGE sets out to smooth.
  1-NN: {model: sklearn.neighbors.KNeighborsClassifier, params: {n_neighbors: 1}}
  k-NN:
    model: sklearn.neighbors.KNeighborsClassifier
    search: {n_neighbors: [9, 15, 5, 25, 3, 45, 1, 75]}
  Forest:
    model: sklearn.ensemble.RandomForestClassifier
    params: {n_estimators: 200}
