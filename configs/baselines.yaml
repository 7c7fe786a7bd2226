# The paper's methods beside a control, this project's own model, and tuned baselines.
title: Geometric ensembles against tuned baselines on 12 UCI data sets
datasets: [sph, cvr, bas, bre, brc, ion, son, pim, liv, hab, ger, ttt]
cv: {folds: 10, repeats: 3, seed: 0}
scaling: fold
methods:
  OGE: {model: oge}
  ROGE: {model: roge}
  # ROGE's solver and number of nodes, on opposite-class pairs that need not be neighbours.
  Random pairs: {model: random-pairs}
  # Not from the paper.
  Geometric: {model: geometric}
  SVM:
    model: rbf-svm
    # Of equally good values the first wins, so each list starts from its middle.
    search:
      C: [3, 30, 0.3, 300, 3000]
      gamma: [0.4, 2, 0.08, 10, 0.016, 0.003]  # times scikit-learn's "scale"
      scaling: [min-max, quantiles]
    calibrate: true  # for its log loss only
  Forest:
    model: sklearn.ensemble.RandomForestClassifier
    params: {n_estimators: 200}
  Boosting: {model: boosting}
  k-NN:
    model: sklearn.neighbors.KNeighborsClassifier
    search: {n_neighbors: [9, 15, 5, 25, 3, 45, 1, 75]}
  Logistic:
    model: sklearn.linear_model.LogisticRegression
    params: {max_iter: 2000}
    search: {C: [10, 1, 100, 0.1, 1000, 0.01, 10000]}
