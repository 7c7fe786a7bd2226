"""The steps of `rogeo.paper.method`, with the same results but fast, and for any number of classes.

Step                                       Here
-----------------------------------------  ------------------------------------------
Find the boundary pairs                    `search`, which settles ties by `tie_rules`
Choose the nodes                           `sampling`; `nodes` holds the chosen ones
Find ROGE's size, by our rule              `sizing`
Signed distances, and their activation     `node_outputs`
Fit the weights                            `weights`, and its `solver`
Take the vote                              `prediction`

The search merges copied rows, and then scans all opposite-class pairs or, in few dimensions, walks
a tree. ROGE can skip it, by testing random pairs until it has enough. Outputs are held as two bits
each. All lambdas share one Gram matrix, in the smaller of the two spaces, rows or nodes.
Every switch between two ways depends on the data and the seed, never on a timing.

`kernels` has the compiled inner loops. Throughout, X is C-contiguous float64 rows, and classes are
integer codes from 0. A pair is two row indices, with the row of the greater (positive) class first.
"""
