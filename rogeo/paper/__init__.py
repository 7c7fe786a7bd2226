"""Boundary pairs, sampling them, and node outputs: typed functions on arrays.

Rows are C-contiguous float64, and classes are integer codes from 0. A pair is two row indices,
the row of the greater class first.
"""
