# What programs may rely on. Add to it, and never remove or change an entry.
python:
  GeometricEnsembleClassifier: (max_nodes='auto', random_state=None, class_weight=None)
  LimitError: ''
  OGEClassifier: (lam='auto', fit_intercept=False)
  ROGEClassifier: (n_nodes='auto', max_nodes=512, lam='auto', fit_intercept=False, random_state=None,
    selection='auto')
  RogeoError: ''
  TableClassifier: (classifier=None, *, exclude=None, categorical=None, numeric=None, date=None, missing=None,
    decimal=None, day_first=None, header=None, encoding=None, sheet=None, estimate=False, verbose=False,
    random_state=0)
  boundary_pairs: (X, y)
  load_dataset: (code, scaled=True, data_dir=None)
  load_model: (path)
  sample_boundary_pairs: (X, y, n_pairs, random_state=None)
  model.predict: (table, like=None, **reading)
  model.predict_proba: (table, **reading)
  model.decision_function: (table, **reading)
  model.score: (table, y=None, **reading)
  model.explain: (table, top=5, **reading)
  model.save: (path)
commands:
  fetch: [codes, --source, --server, --data-dir]
  cbp: [codes, --format, --data-dir, --source]
  run: [config, --out, --jobs, --scheduler, --data-dir, --source]
  report: [folder, --format, --metric, --margin, --reference, --table, --out]
  check: []
  compare: [file, --target, --out, --exclude, --categorical, --numeric, --date, --missing, --header,
    --no-header, --decimal, --day-first, --month-first, --encoding, --sheet, --jobs]
  fit: [file, --target, --out, --model, --balanced, --seed, --exclude, --categorical, --numeric, --date,
    --missing, --header, --no-header, --decimal, --day-first, --month-first, --encoding, --sheet]
  predict: [model, file, --proba, --keep, --missing, --header, --no-header, --decimal, --day-first,
    --month-first, --encoding, --sheet]
  explain: [model, file, --row, --top, --format, --missing, --header, --no-header, --decimal, --day-first,
    --month-first, --encoding, --sheet]
  info: [model]
config:
  Config: [title, datasets, cv, scaling, methods, timed_folds, margin, skipped]
  DatasetSpec: [code, path, openml, name, target, exclude, categorical, numeric, date, missing, header,
    decimal, day_first, encoding, sheet, cv]
  MethodSpec: [model, params, search, search_rows, calibrate, sweep, seeds]
  CrossValidation: [folds, repeats, seed]
