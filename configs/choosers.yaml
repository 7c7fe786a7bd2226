# Ours, not the paper's: which nodes are the best few? Each chooser that keeps to the Gabriel rule
# has a twin that takes any opposite-class pairs.
title: Accuracy against the number of nodes, for six ways to choose them
datasets: [sph, cvr, bas, bre, brc, ion, son, pim, liv, hab, ger, ttt]
cv: {folds: 10, repeats: 3, seed: 0}
scaling: dataset
timed_folds: 0
methods:
  OGE: {model: oge}
  Distilled: {model: pairs, params: {choose: distilled}, sweep: &sizes {n_nodes: [16, 32, 64, 128, 256]}}
  Distilled any: {model: pairs, params: {choose: distilled-any}, sweep: *sizes}
  Shortest: {model: pairs, params: {choose: shortest}, sweep: *sizes}
  Shortest any: {model: pairs, params: {choose: shortest-any}, sweep: *sizes}
  Uniform: {model: pairs, params: {choose: uniform}, sweep: *sizes}
  Uniform any: {model: pairs, params: {choose: random-pairs}, sweep: *sizes}
  Distilled auto: {model: pairs, params: {n_nodes: auto}}
