"""Read users' tables. Training guesses once, and prediction only applies those guesses.

sources   open a file or a DataFrame as batches of Arrow arrays
workbooks read a sheet for that, with python-calamine
parsing   read one kind of cell: a number, a date, a duration or a category
infer     guess about a training table, which gives a schema and a data set
schema    each column's type, notation and missing words, as plain data that a model stores
apply     read new rows by a schema: one row of values for each record, or a refusal
encoding  turn values into the features that a classifier takes
"""
