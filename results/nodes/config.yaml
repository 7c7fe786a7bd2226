title: Accuracy against the number of nodes
datasets: [sph, cvr, bas, bre, brc, ion, son, pim, liv, hab, ger, ttt]
cv: {folds: 10, repeats: 1, seed: 0}
scaling: dataset
methods:
  OGE: {model: oge}
  ROGE:
    model: roge
    sweep:
      n_nodes: [16, 32, 64, 128, 256, 512, 1024, 2048]
    seeds: 5
timed_folds: 0
margin: 1.0
