"""Read HTML as a browser does. Searching its source would also search the pictures' base64."""

from bs4 import BeautifulSoup


def parsed(html):
    return BeautifulSoup(html, "html.parser")
