"""The catalogue of data sets, their bundled copies, and downloads from OpenML."""
