# How much does the reading of the method matter? The paper's text suggests a threshold of 0, and our
# estimators fit one by default. The code that OGE's inventors released clips negative weights and
# sets a midpoint threshold. Standardised features are our guess at how their 2009 study scaled.
# Under each reading, a ROGE that finds its own size meets that reading's OGE.
title: OGE against ROGE under seven readings of the method
datasets: [sph, cvr, bas, bre, brc, ion, son, pim, liv, hab, ger, ttt]
cv: {folds: 10, repeats: 3, seed: 0}
scaling: dataset  # as the paper does
margin: 1  # our choice, in points
timed_folds: 0
methods:
  # That of table2: a threshold of 0.
  OGE: {model: oge, params: &zero {fit_intercept: false}}
  ROGE: {model: roge, params: *zero}

  # The estimators' default.
  OGE fitted: {model: oge, params: &fitted {fit_intercept: true}}
  ROGE fitted: {model: roge, params: *fitted}

  # The inventors' threshold alone.
  OGE midpoint: {model: oge, params: &midpoint {fit_intercept: midpoint}}
  ROGE midpoint: {model: roge, params: *midpoint}

  # Their clipping alone.
  OGE clipped: {model: oge, params: &clipped {clip_weights: true, fit_intercept: false}}
  ROGE clipped: {model: roge, params: *clipped}

  # Both steps, as in their code.
  OGE both: {model: oge, params: &both {clip_weights: true, fit_intercept: midpoint}}
  ROGE both: {model: roge, params: *both}

  # Neither step, and both, on standardised features.
  OGE standardised: {model: oge, params: *zero, before: &standard sklearn.preprocessing.StandardScaler}
  ROGE standardised: {model: roge, params: *zero, before: *standard}
  OGE both standardised: {model: oge, params: *both, before: *standard}
  ROGE both standardised: {model: roge, params: *both, before: *standard}

  # We choose lambda before clipping, which may not suit it. The inventors' notes suggest 10.
  OGE both at lambda 10: {model: oge, params: {<<: *both, lam: 10}}
