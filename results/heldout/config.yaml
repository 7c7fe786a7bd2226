title: The geometric ensemble on eight held-out data sets
datasets:
- {openml: 1462, name: banknote}
- {openml: 1464, name: blood}
- {openml: 53, name: heart}
- {openml: 29, name: credit-approval}
- {openml: 54, name: vehicle}
- openml: 1489
  name: phoneme
  cv: {folds: 5, repeats: 1, seed: 0}
- openml: 44
  name: spambase
  cv: {folds: 5, repeats: 1, seed: 0}
- openml: 1120
  name: magic
  exclude: [ID]
  cv: {folds: 5, repeats: 1, seed: 0}
cv: {folds: 10, repeats: 3, seed: 0}
scaling: fold
methods:
  Geometric: {model: geometric}
  ROGE: {model: roge}
  SVM:
    model: sklearn.svm.SVC
    search:
      C: [0.3, 3, 30, 300]
      gamma: [0.03, 0.3, 3, 30]
    calibrate: true
  Forest:
    model: sklearn.ensemble.RandomForestClassifier
    params: {n_estimators: 200}
timed_folds: 1
margin: 1.0
