"""Users' tables, guessed once.

sources   a file or DataFrame -> batches of Arrow arrays; typed sources keep their types
infer     all the guessing, on training data only -> a schema and a dataset
schema    plain, stored data: each column's type, notation, missing words and role
apply     schema + batches -> values: one row for each record, or a refusal
encoding  values -> the features that a classifier takes
"""
