"""The text formats: delimited text such as CSV, and ARFF."""
