# The paper argues that a few of OGE's nodes may do, because a network of random nodes can learn.
# This sets ROGE's nodes against random ones, at equal sizes. It takes some minutes on two cores.
title: Boundary points against random hyperplanes, at equal numbers of nodes
datasets: [sph, cvr, bas, bre, brc, ion, son, pim, liv, hab, ger, ttt]
cv: {folds: 10, repeats: 2, seed: 0}
scaling: dataset  # as the paper does
timed_folds: 0
methods:
  ROGE: {model: roge, sweep: &sizes {n_nodes: [16, 32, 64, 128, 256, 512, 1024]}}
  # These bisect two rows of opposite class, which need not be neighbours.
  Random pairs: {model: pairs, params: {choose: random-pairs}, sweep: *sizes}
  # These are drawn with no look at the labels.
  RVFL sign: {model: rvfl, params: {activation: sign}, sweep: *sizes}
  RVFL tanh:
    model: rvfl
    params: {activation: tanh}
    # Of equally good values the first wins, so the list starts from its middle.
    search: {scale: [1, 3, 0.3, 10, 0.1]}
    sweep: *sizes
