"""Load a catalogue set, from a fetched file or the bundled copy."""

from dataclasses import dataclass
from os import PathLike
from pathlib import Path

import numpy as np

from rogeo.experiment.data.catalogue import look_up
from rogeo.experiment.data.folder import DataFolder, as_csv
from rogeo.experiment.data.recipes import bundled_arrays
from rogeo.paper.method import min_max_scale
from rogeo.runtime.files import sha256


@dataclass(frozen=True)
class CatalogueSet:
    code: str
    X: np.ndarray  # (n_rows, n_features), float64
    y: np.ndarray  # (n_rows,), +1 and -1
    source: str
    sha256: str  # This is the hash of the unscaled values, as `rogeo fetch` writes them.


def load_dataset(
    code: str, scaled: bool = True, data_dir: str | PathLike[str] | None = None
) -> CatalogueSet:
    """Load one of the 12 sets, or ``"sph-diagnosis"``, with no network.

    Parameters
    ----------
    code : str
        Such as "sph", "cvr" or "ion". docs/datasets.md lists the sets, and credits their authors.
    scaled : bool, default=True
        Scale each feature to [0, 1].
    data_dir : path, default=None
        A folder written by ``rogeo fetch``. Its copy is used if it has one, else the bundled one.

    Returns
    -------
    CatalogueSet
        With ``X`` of shape (n_rows, n_features), ``y`` of +1 and -1, ``source`` and ``sha256``.

    Examples
    --------
    >>> import rogeo
    >>> data = rogeo.load_dataset("sph")
    >>> data.X.shape, data.source
    ((267, 22), 'bundled')
    """
    entry = look_up(code)
    fetched = DataFolder(Path(data_dir)).read(code) if data_dir is not None else None
    X, y, source = fetched or (*bundled_arrays(entry), "bundled")
    return CatalogueSet(code, min_max_scale(X) if scaled else X, y, source, sha256(as_csv(X, y)))
