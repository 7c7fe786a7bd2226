"""The tables of results/README.md, as Markdown, each made from finished runs."""
