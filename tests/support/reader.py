"""Follow a page as a reader would, and hold what it shows against what really happens.

A code block that starts with a comment that names a file is saved as that file. Any other `sh`,
`console` or `python` block is run, and the Python blocks share their variables. A `console` block
shows each command's output, and a `text` block shows that of the Python block before it. There,
`...` stands for any words or lines.
"""

import io
import os
import re
import subprocess
import sys
from contextlib import redirect_stdout
from pathlib import Path

from tests.support.markdown import page

NUMBER = r"[-+]?\d+(?:,\d{3})*(?:\.\d+)?"


def words(text):
    """Numbers and other words. The widths of spaces and rules follow the numbers, so they go."""
    return re.findall(rf"{NUMBER}|[^\s\d]+?(?=[-+]?\d|\s|$)", re.sub("-{3,}", "---", text))


def is_same(shown, printed, tolerance):
    if shown == printed:
        return True
    if not (tolerance and re.fullmatch(NUMBER, shown) and re.fullmatch(NUMBER, printed)):
        return False
    last_digit = 10.0 ** -len(shown.partition(".")[2])
    shown, printed = (float(number.replace(",", "")) for number in (shown, printed))
    return abs(shown - printed) <= max(1.01 * last_digit, tolerance * abs(shown))


def is_shown(shown, printed, tolerance=0.0):
    """With a ``tolerance``, a number may be out by that share, or by 1 in its last digit."""
    parts, printed = [words(part) for part in shown.split("...")], words(printed)
    ends = [0]  # Each is a place where the parts so far may end.
    for number, part in enumerate(parts):
        starts = range(ends[0], len(printed) - len(part) + 1) if number else [0]
        ends = [
            start + len(part)
            for start in starts
            if len(part) <= len(printed) - start
            and all(is_same(*pair, tolerance) for pair in zip(part, printed[start:], strict=False))
        ]
        if not ends:
            return False
    return len(printed) in ends


def shell(command):
    """Both streams, as a terminal of 80 columns shows them."""
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    environment = os.environ | {"PATH": path, "COLUMNS": "80", "PYTHONUNBUFFERED": "1"}
    streams = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    ended = subprocess.run(["bash", "-ec", command], env=environment, **streams)
    assert ended.returncode == 0, ended.stdout
    return ended.stdout


def follow(path, tolerance=0.0):
    """Run the page in the current folder, and return what each block or command printed."""
    outputs, variables, previous = [], {}, None
    for language, code in re.findall(r"(?ms)^```(\w+)\n(.*?)^```", page(path)):
        checks = []
        if name := re.match(r"[#%] (\S+)\n", code):
            Path(name[1]).write_text(code)
        elif language == "sh":
            outputs.append(shell(code))
        elif language == "console":
            for command, shown in re.findall(r"(?m)^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", code):
                outputs.append(shell(command))
                checks.append((shown, outputs[-1]))
        elif language == "python":
            with redirect_stdout(io.StringIO()) as printed:
                exec(code, variables)
            outputs.append(printed.getvalue())
        elif (previous, language) == ("python", "text"):
            checks.append((code, outputs[-1]))
        for shown, printed in checks:
            assert is_shown(shown, printed, tolerance), f"{path} shows\n{shown}\nfor\n{printed}"
        previous = language
    return outputs
