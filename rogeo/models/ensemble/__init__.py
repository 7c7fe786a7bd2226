"""How `GeometricEnsembleClassifier` is fitted. docs/ensemble.md has the formulas."""
