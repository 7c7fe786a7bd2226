title: OGE against ROGE on 12 UCI data sets
datasets: [sph, cvr, bas, bre, brc, ion, son, pim, liv, hab, ger, ttt]
cv: {folds: 10, repeats: 3, seed: 0}
scaling: dataset
methods:
  OGE: {model: oge}
  ROGE:
    model: roge
    params: {n_nodes: auto}
  ROGE-50%:
    model: roge
    params: {n_nodes: 0.5}
  ROGE-25%:
    model: roge
    params: {n_nodes: 0.25}
  ROGE-10%:
    model: roge
    params: {n_nodes: 0.1}
  ROGE-5%:
    model: roge
    params: {n_nodes: 0.05}
  ROGE-tuned:
    model: roge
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
timed_folds: 3
margin: 1.0
