title: OGE against ROGE on 12 UCI data sets
datasets: [sph, cvr, bas, bre, brc, ion, son, pim, liv, hab, ger, ttt]
cv: {folds: 10, repeats: 3, seed: 0}
scaling: dataset
methods:
  OGE:
    model: oge
    params: {fit_intercept: false}
  ROGE:
    model: roge
    params: {fit_intercept: false, n_nodes: auto}
  ROGE-tuned:
    model: roge
    params: {fit_intercept: false}
    params_for:
      sph: {n_nodes: 64}
      cvr: {n_nodes: 128}
      bas: {n_nodes: 128}
      bre: {n_nodes: 256}
      brc: {n_nodes: 32}
      ion: {n_nodes: 1.0}
      son: {n_nodes: 2048}
      pim: {n_nodes: 128}
      liv: {n_nodes: 512}
      hab: {n_nodes: 64}
      ger: {n_nodes: 8192}
      ttt: {n_nodes: 1024}
metric: accuracy
timed_folds: 10
margin: 1.0
