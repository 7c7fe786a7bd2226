"""Run configs/heldout.yaml with no network, on the OpenML files in ROGEO_OPENML_FILES."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

from tests.support.openml_server import real_files, serve

if __name__ == "__main__":
    if not (folder := os.environ.get("ROGEO_OPENML_FILES")):
        sys.exit("Set ROGEO_OPENML_FILES, or download the sets with `rogeo run heldout`.")
    with serve(real_files(Path(folder))) as url, tempfile.TemporaryDirectory() as downloads:
        command = [sys.executable, "-m", "rogeo", "run", "heldout", "--data-dir", downloads]
        ended = subprocess.run(
            [*command, *sys.argv[1:]], env=os.environ | {"ROGEO_OPENML_SERVER": url}
        )
    sys.exit(ended.returncode)
