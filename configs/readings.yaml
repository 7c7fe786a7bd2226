# How much does the reading of the method matter? The code that OGE's inventors released clips
# negative weights and sets a midpoint threshold, and by default we do neither. Standardised features
# are our guess at how their 2009 study scaled. Each reading has all the methods of table2.
title: OGE against ROGE under six readings of the method
datasets: [sph, cvr, bas, bre, brc, ion, son, pim, liv, hab, ger, ttt]
cv: {folds: 10, repeats: 3, seed: 0}
scaling: dataset  # as the paper does
margin: 1  # our choice, in points
timed_folds: 0
methods:
  # Ours: neither step.
  OGE: {model: oge}
  ROGE: {model: roge}
  ROGE-50%: {model: roge, params: {n_nodes: 0.5}}
  ROGE-25%: {model: roge, params: {n_nodes: 0.25}}
  ROGE-10%: {model: roge, params: {n_nodes: 0.1}}
  ROGE-5%: {model: roge, params: {n_nodes: 0.05}}
  ROGE-tuned:
    model: roge
    params_for: &numbers  # those of table2, which were found under this reading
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

  # The threshold alone.
  OGE midpoint: {model: oge, params: &midpoint {fit_intercept: midpoint}}
  ROGE midpoint: {model: roge, params: *midpoint}
  ROGE-50% midpoint: {model: roge, params: {<<: *midpoint, n_nodes: 0.5}}
  ROGE-25% midpoint: {model: roge, params: {<<: *midpoint, n_nodes: 0.25}}
  ROGE-10% midpoint: {model: roge, params: {<<: *midpoint, n_nodes: 0.1}}
  ROGE-5% midpoint: {model: roge, params: {<<: *midpoint, n_nodes: 0.05}}
  ROGE-tuned midpoint: {model: roge, params: *midpoint, params_for: *numbers}

  # Clipping alone.
  OGE clipped: {model: oge, params: &clipped {clip_weights: true}}
  ROGE clipped: {model: roge, params: *clipped}
  ROGE-50% clipped: {model: roge, params: {<<: *clipped, n_nodes: 0.5}}
  ROGE-25% clipped: {model: roge, params: {<<: *clipped, n_nodes: 0.25}}
  ROGE-10% clipped: {model: roge, params: {<<: *clipped, n_nodes: 0.1}}
  ROGE-5% clipped: {model: roge, params: {<<: *clipped, n_nodes: 0.05}}
  ROGE-tuned clipped: {model: roge, params: *clipped, params_for: *numbers}

  # Both steps, as in the inventors' code.
  OGE both: {model: oge, params: &both {clip_weights: true, fit_intercept: midpoint}}
  ROGE both: {model: roge, params: *both}
  ROGE-50% both: {model: roge, params: {<<: *both, n_nodes: 0.5}}
  ROGE-25% both: {model: roge, params: {<<: *both, n_nodes: 0.25}}
  ROGE-10% both: {model: roge, params: {<<: *both, n_nodes: 0.1}}
  ROGE-5% both: {model: roge, params: {<<: *both, n_nodes: 0.05}}
  ROGE-tuned both: {model: roge, params: *both, params_for: *numbers}

  # Neither step, on standardised features.
  OGE standardised: {model: oge, before: &standard sklearn.preprocessing.StandardScaler}
  ROGE standardised: {model: roge, before: *standard}
  ROGE-50% standardised: {model: roge, params: {n_nodes: 0.5}, before: *standard}
  ROGE-25% standardised: {model: roge, params: {n_nodes: 0.25}, before: *standard}
  ROGE-10% standardised: {model: roge, params: {n_nodes: 0.1}, before: *standard}
  ROGE-5% standardised: {model: roge, params: {n_nodes: 0.05}, before: *standard}
  ROGE-tuned standardised: {model: roge, params_for: *numbers, before: *standard}

  # Both steps, on standardised features.
  OGE both standardised: {model: oge, params: *both, before: *standard}
  ROGE both standardised: {model: roge, params: *both, before: *standard}
  ROGE-50% both standardised: {model: roge, params: {<<: *both, n_nodes: 0.5}, before: *standard}
  ROGE-25% both standardised: {model: roge, params: {<<: *both, n_nodes: 0.25}, before: *standard}
  ROGE-10% both standardised: {model: roge, params: {<<: *both, n_nodes: 0.1}, before: *standard}
  ROGE-5% both standardised: {model: roge, params: {<<: *both, n_nodes: 0.05}, before: *standard}
  ROGE-tuned both standardised: {model: roge, params: *both, params_for: *numbers, before: *standard}

  # We choose lambda before clipping, which may not suit it. The inventors' notes suggest 10.
  OGE both at lambda 10: {model: oge, params: {<<: *both, lam: 10}}
