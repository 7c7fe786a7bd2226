# The CSV columns and method names that programs may rely on. A removal needs an upgrade step in CHANGELOG.md.
runs:
  table2:
    folds: [dataset, method, repeat, fold, accuracy, fit_seconds, refit_seconds, listed_seconds, sampled_seconds,
      predict_seconds, lam, cbps, nodes, model_bytes, peak_bytes, chosen, warning, machine, disagreement]
    comparison: &sets [dataset, cbps, oge_nodes, nodes, share, oge_accuracy, roge_accuracy, gain, space_ratio,
      refit_ratio, fit_ratio]
    tuned: *sets
    savings: [cost, ROGE median, ROGE least, ROGE greatest, ROGE-tuned median, ROGE-tuned least,
      ROGE-tuned greatest]
    claims: [stated, measured, verdict]
    table1: [dataset, rows, features, cbps, paper_cbps, cbps_unscaled, remark, name]
    table2: [dataset, OGE mean, OGE sd, ROGE mean, ROGE sd, ROGE-tuned mean, ROGE-tuned sd, majority, OGE nodes,
      ROGE nodes, ROGE-tuned nodes]
    nodes: [dataset, OGE nodes, ROGE nodes, ROGE-tuned nodes]
    across-sets: [method, against, gain, low_90, high_90, low_95, high_95, p_difference, p_equivalence,
      verdict, p_holm, p_corrected]
    per-set: [dataset, method, against, gain, low_90, high_90, low_95, high_95, p_difference, p_equivalence,
      verdict, p_corrected]
    bounds: [method, bound, at_bound, folds]
    table3: [dataset, method, fit_ms, refit_ms, sampled_ms, predict_ms, nodes, model_kib, peak_kib, listed_ms]
    table3-ratios: [dataset, method, fit_seconds_ratio, listed_seconds_ratio, sampled_seconds_ratio, predict_seconds_ratio,
      nodes_ratio, model_bytes_ratio, peak_bytes_ratio]
    sources: [dataset, source, sha]
  study:
    folds: [dataset, method, repeat, fold, accuracy, fit_seconds, refit_seconds, listed_seconds, sampled_seconds,
      predict_seconds, lam, cbps, nodes, model_bytes, peak_bytes, chosen, warning, machine, disagreement, label_noise]
    failures: [dataset, method, folds, cause]
    conditions: [label_noise, OGE mean, R n_nodes=4 mean, R n_nodes=8 mean, P n_nodes=4 mean, Near mean,
      Fails mean]
    table2: [label_noise, dataset, OGE mean, OGE sd, R n_nodes=4 mean, R n_nodes=4 sd, R n_nodes=8 mean,
      R n_nodes=8 sd, P n_nodes=4 mean, P n_nodes=4 sd, Near mean, Near sd, Fails mean, Fails sd, majority,
      OGE nodes, R n_nodes=4 nodes, R n_nodes=8 nodes, P n_nodes=4 nodes]
    nodes: [label_noise, dataset, OGE nodes, R n_nodes=4 nodes, R n_nodes=8 nodes, P n_nodes=4 nodes]
    sweep: [label_noise, dataset, method, nodes, mean, fold_sd, seed_sd]
    nodes-needed: [label_noise, dataset, method, nodes, share, more_than, first_repeats_nodes, first_repeats_share,
      first_repeats_more_than, last_repeats_nodes, last_repeats_share, last_repeats_more_than, whole_margin_nodes,
      whole_margin_share, whole_margin_more_than, whole_margin_first_repeats_nodes, whole_margin_first_repeats_share,
      whole_margin_first_repeats_more_than, whole_margin_last_repeats_nodes, whole_margin_last_repeats_share,
      whole_margin_last_repeats_more_than]
    across-sets: [label_noise, method, against, gain, low_90, high_90, low_95, high_95, p_difference,
      p_equivalence, verdict, p_corrected]
    equal-values: [label_noise, method, against, gain, low_90, high_90, low_95, high_95, p_difference,
      p_equivalence, verdict, p_corrected]
    changes: [label_noise, method, change, against, gain, low_90, high_90, low_95, high_95, p_difference,
      p_equivalence, verdict, p_corrected]
    per-set: [label_noise, dataset, method, against, gain, low_90, high_90, low_95, high_95, p_difference,
      p_equivalence, verdict, p_corrected]
    bounds: [label_noise, method, bound, at_bound, folds]
    search-edges: [label_noise, method, parameter, least, greatest, at_edge, folds]
    table3: [label_noise, dataset, method, fit_ms, refit_ms, sampled_ms, predict_ms, nodes, model_kib,
      peak_kib, listed_ms]
  readings:
    readings: [method, reading, mean, gain, low_95, high_95, sets_behind, worst_set, worst_gain]
    readings-claim: [method, against, gain, low_90, high_90, matches, losing_sets]
commands:
  cbp: [dataset, rows, features, cbps, paper_cbps, cbps_unscaled, remark, name]
  score: [table, accuracy, balanced_accuracy, auc, log_loss, average_precision, class, predicted_sick,
    predicted_well, rows, predicted, recall, precision, threshold, probability, seen, figure, stated,
    stated_low, stated_high, found, found_low, found_high, verdict]
  explain: [table, term, contribution, side, column, this_row, first, second, class, probability, typical,
    effect]
  drift: [column, drifted, evidence, shift, factor, gaps, training_gaps, unseen]
  predict: [age, prediction, probability_sick, probability_well, reason_1, effect_1, value_1, caution]
methods:
  baselines: [OGE, ROGE, Random pairs, Geometric, SVM, Forest, Boosting, k-NN, Logistic]
  choosers: [OGE, Distilled, Distilled any, Shortest, Shortest any, Uniform, Uniform any, Distilled auto]
  heldout: [Geometric, ROGE, SVM, Forest, Boosting]
  nodes: [OGE, ROGE]
  noise: [OGE, Unsmoothed, 1-NN, k-NN, Forest]
  quick: [OGE, ROGE]
  readings: [OGE, ROGE, OGE fitted, ROGE fitted, OGE midpoint, ROGE midpoint, OGE clipped, ROGE clipped,
    OGE both, ROGE both, OGE standardised, ROGE standardised, OGE both standardised, ROGE both standardised,
    OGE both at lambda 10]
  sizes: [OGE, ROGE]
  table2: [OGE, ROGE, ROGE-tuned]
