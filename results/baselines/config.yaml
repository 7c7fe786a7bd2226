title: Geometric ensembles against tuned baselines on 12 UCI data sets
datasets: [sph, cvr, bas, bre, brc, ion, son, pim, liv, hab, ger, ttt]
cv: {folds: 10, repeats: 3, seed: 0}
scaling: fold
methods:
  OGE: {model: oge}
  ROGE: {model: roge}
  Random pairs: {model: random-pairs}
  Geometric: {model: geometric}
  SVM:
    model: sklearn.svm.SVC
    search:
      C: [0.3, 3, 30, 300]
      gamma: [0.03, 0.3, 3, 30]
    calibrate: true
  Forest:
    model: sklearn.ensemble.RandomForestClassifier
    params: {n_estimators: 200}
  k-NN:
    model: sklearn.neighbors.KNeighborsClassifier
    search:
      n_neighbors: [1, 3, 5, 9, 15, 25]
  Logistic:
    model: sklearn.linear_model.LogisticRegression
    params: {max_iter: 2000}
    search:
      C: [0.01, 0.1, 1, 10, 100]
timed_folds: 3
margin: 1.0
