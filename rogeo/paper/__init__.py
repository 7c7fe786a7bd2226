"""The method of the paper, in the paper's order.

Li, Meng and Gui, "Random optimized geometric ensembles", Neurocomputing 94 (2012), 159-163.

Step                                                             File
---------------------------------------------------------------  ----------------
1. Scale each feature to [0, 1]                                  `scaling`
2. Find the characteristic boundary points (CBPs)                `boundary_pairs`
3. Give each CBP a hyperplane, which is a node of a network      `nodes`
4. Compute each node's output: the side that a row lies on       `node_outputs`
5. Fit the nodes' weights by Tikhonov regularisation             `weights`
6. Predict by the sign of the weighted vote                      `prediction`
OGE: these steps, with every node                                `oge`
ROGE: the same, with a random subset of the nodes                `roge`
Drawing that subset                                              `sampling`
What OGE and ROGE share                                          `network`
The paper's counts and conclusions                               `claims`

The paper leaves some things open, above all what to do with ties, which `tie_rules` settles. Each
rule that is ours and not the paper's is marked "our choice" where it stands.

The subfolders change no result, and a first reading can skip them. `search`, `solver` and `kernels`
make the steps fast, and `estimator` makes the models scikit-learn classifiers.

Throughout, X is C-contiguous float64 rows, and classes are integer codes from 0. A pair is two row
indices, with the row of the greater (positive) class first.
"""
