# The paper's comparison: OGE against ROGE on 12 UCI sets.
title: OGE against ROGE on 12 UCI data sets
datasets: [sph, cvr, bas, bre, brc, ion, son, pim, liv, hab, ger, ttt]
cv: {folds: 10, repeats: 3, seed: 0}
scaling: dataset  # as the paper does
margin: 1  # our choice, in points
timed_folds: 10  # a whole repeat, so that no slow spell of the machine or lucky draw decides a time
methods:
  # The threshold is 0, as the paper's text suggests. By default it is fitted.
  OGE: {model: oge, params: {fit_intercept: false}}
  # It finds its own size from the training rows, so the verdict on the paper's claim rests on it.
  ROGE: {model: roge, params: {fit_intercept: false, n_nodes: auto}}
  # Our version of the paper's search: the number of nodes that the config `sizes` found for each
  # set. That search had the same rows, so this shows what hindsight saves, and is no test.
  ROGE-tuned:
    model: roge
    params: {fit_intercept: false}
    params_for:
      sph: {n_nodes: 64}
      cvr: {n_nodes: 128}
      bas: {n_nodes: 128}
      bre: {n_nodes: 256}
      brc: {n_nodes: 32}
      ion: {n_nodes: 1.0}  # every node
      son: {n_nodes: 2048}
      pim: {n_nodes: 128}
      liv: {n_nodes: 512}
      hab: {n_nodes: 64}
      ger: {n_nodes: 8192}
      ttt: {n_nodes: 1024}
