# How many nodes does each set need? The paper finds that number by a slow search, and this is ours.
# Its answers are the numbers of ROGE-tuned in table2. It takes some minutes on two cores.
title: The number of nodes that each data set needs
datasets: [sph, cvr, bas, bre, brc, ion, son, pim, liv, hab, ger, ttt]
cv: {folds: 10, repeats: 20, seed: 1}  # not table2's seed, so that table2 has other folds and draws
scaling: dataset  # as the paper does
margin: 1  # our choice, in points; a set's number may lose half of it
timed_folds: 0
methods:
  # The threshold is 0, as in table2.
  OGE: {model: oge, params: {fit_intercept: false}}
  ROGE:
    model: roge
    params: {fit_intercept: false}
    sweep: {n_nodes: [16, 32, 64, 128, 256, 512, 1024, 2048, 4096, 8192]}
