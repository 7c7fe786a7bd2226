# The ladder of table2 again, with other folds and other draws of the nodes. It has no
# ROGE-tuned, since these very folds helped to choose its numbers.
title: OGE against ROGE on 12 UCI data sets, on seed 1
datasets: [sph, cvr, bas, bre, brc, ion, son, pim, liv, hab, ger, ttt]
cv: {folds: 10, repeats: 3, seed: 1}
scaling: dataset  # as the paper does
margin: 1  # our choice, in points; the report also answers at 0.5 and 2
methods:
  OGE: {model: oge}
  ROGE: {model: roge, params: {n_nodes: auto}}
  ROGE-50%: {model: roge, params: {n_nodes: 0.5}}
  ROGE-25%: {model: roge, params: {n_nodes: 0.25}}
  ROGE-10%: {model: roge, params: {n_nodes: 0.1}}
  ROGE-5%: {model: roge, params: {n_nodes: 0.05}}
