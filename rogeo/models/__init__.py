"""The Tikhonov solve, choosing lambda and the nodes, and thin estimators over them."""
