"""Users' tables. `formats` gives rows of text, `layout` finds the header, `columns` types them."""
