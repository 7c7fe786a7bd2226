"""Reports: `run` and `model` turn finished results into documents, and `formats` renders them."""
