# What programs may rely on. A removal or a change needs an upgrade step in CHANGELOG.md.
python:
  GeometricEnsembleClassifier: (max_nodes='auto', random_state=None, class_weight=None)
  LimitError: ''
  NodeFeatures: (choose='uniform', n_nodes=512, random_state=None, choose_params=None)
  OGEClassifier: (lam='auto', fit_intercept=True, clip_weights=False)
  PairEnsembleClassifier: (choose='distilled', n_nodes=64, lam='auto', fit_intercept=True, random_state=None,
    choose_params=None)
  ROGEClassifier: (n_nodes='auto', max_nodes='auto', lam='auto', fit_intercept=True, random_state=None,
    selection='auto', clip_weights=False, disagreement=0.025)
  RogeoError: ''
  RogeoWarning: ''
  TableClassifier: (classifier=None, *, exclude=None, categorical=None, numeric=None, date=None, group=None,
    order=None, missing=None, decimal=None, day_first=None, header=None, encoding=None, sheet=None, estimate=False,
    verbose=False, random_state=0, positive=None, threshold=None, miss_cost=None, recall=None,
    header_row=None)
  TextbookEnsemble: (n_nodes=None, lam='auto', fit_intercept=True, clip_weights=False, random_state=None,
    disagreement=0.025)
  boundary_pairs: (X, y)
  load_dataset: (code, scaled=True, data_dir=None)
  load_model: (path)
  load_run: (folder, *more_folders, verbose=False)
  run_experiment: (config, out=None, jobs=None, *, scheduler=None, data_dir='data', source='auto', refit=(),
    metric=None, verbose=False, debug=False, methods=(), datasets=())
  sample_boundary_pairs: (X, y, n_pairs, random_state=None)
  model.predict: (table, like=None, *, threshold=None, **reading)
  model.predict_proba: (table, **reading)
  model.decision_function: (table, **reading)
  model.score: (table, y=None, sample_weight=None, **reading)
  model.explain: (table, top=5, **reading)
  model.attributions: (table, **reading)
  model.effects: (column)
  model.drift: (table, **reading)
  model.save: (path)
  model.cautions: (table, **reading)
  textbook.boundary_pairs: (X, y)
  textbook.choose: (pairs, rng)
  textbook.activation: (distances)
  textbook.fit_weights: (outputs, y)
  run.table: (name='table2', metric=None, *, margin=None, reference=None)
  run.report: (format='text', metric=None, *, margin=None, reference=None, table=None, fragment=False,
    out=None)
  run.figure: (name, metric=None, *, margin=None, reference=None)
  run.select: (methods=(), datasets=())
  run.predictions: (dataset, method=None)
commands:
  fetch: [codes, --source, --server, --data-dir]
  cbp: [codes, --format, --data-dir, --source]
  run: [config, --out, --jobs, --scheduler, --data-dir, --source, --metric, --refit, --full, --debug,
    --method, --dataset]
  report: [folder, --format, --metric, --margin, --reference, --table, --out, --method, --dataset, --fragment,
    --predictions]
  check: []
  compare: [file, --target, --out, --exclude, --categorical, --numeric, --date, --group, --order, --test,
    --fold, --missing, --header, --no-header, --decimal, --day-first, --month-first, --encoding, --sheet, --header-row, --jobs,
    --metric, --refit, --full]
  fit: [file, --target, --out, --model, --balanced, --seed, --exclude, --categorical, --numeric, --date,
    --group, --order, --test, --missing, --header, --no-header, --decimal, --day-first, --month-first,
    --encoding, --sheet, --header-row, --nodes, --jobs, --positive, --threshold, --miss-cost, --recall, --out-of-fold]
  predict: [model, file, --proba, --keep, --missing, --header, --no-header, --decimal, --day-first, --month-first,
    --encoding, --sheet, --header-row, --threshold, --positive, --reasons, --caution]
  score: [model, file, --target, --format, --missing, --header, --no-header, --decimal, --day-first,
    --month-first, --encoding, --sheet, --header-row, --threshold, --positive, --full, --check]
  explain: [model, file, --row, --top, --format, --missing, --header, --no-header, --decimal, --day-first,
    --month-first, --encoding, --sheet, --header-row, --threshold, --positive, --full]
  drift: [model, file, --format, --missing, --header, --no-header, --decimal, --day-first, --month-first,
    --encoding, --sheet, --header-row, --full]
  info: [model, --format, --full]
config:
  Config: [title, datasets, cv, scaling, methods, conditions, timeout, modules_in, metric, lead_with,
    timed_folds, margin, skipped]
  DatasetSpec: [code, path, openml, openml_task, openml_suite, frame, name, target, group, order, test,
    split, fold, positive, exclude, categorical, numeric, date, missing, header, decimal, day_first,
    encoding, sheet, header_row, cv]
  MethodSpec: [model, params, before, search, search_rows, search_metric, calibrate, sweep, seeds, params_for]
  CrossValidation: [folds, repeats, seed]
  Conditions: [train_size, label_noise]
