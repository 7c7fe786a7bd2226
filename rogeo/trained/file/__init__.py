"""The model file: a zip of `model.json` and plain NumPy arrays. Loading it runs no code.

`archive` is the zip and the shapes of its arrays. `writing` and `reading` convert a model.
"""
