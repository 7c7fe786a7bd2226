# Eight OpenML sets. Of them, only magic played a part in designing GeometricEnsembleClassifier.
title: The geometric ensemble on eight other data sets
datasets:
  - {openml: 1462, name: banknote}
  - {openml: 1464, name: blood}
  - {openml: 53, name: heart}
  - {openml: 29, name: credit-approval}
  - {openml: 54, name: vehicle}
  - {openml: 1489, name: phoneme, cv: {folds: 5, repeats: 1}}
  - {openml: 44, name: spambase, cv: {folds: 5, repeats: 1}}
  - {openml: 1120, name: magic, exclude: [ID], cv: {folds: 5, repeats: 1}}
cv: {folds: 10, repeats: 3, seed: 0}
scaling: fold
timed_folds: 1
methods:
  Geometric: {model: geometric}
  ROGE: {model: roge}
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
