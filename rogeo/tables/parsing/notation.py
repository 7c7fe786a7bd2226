"""Choose between the two notations of a column: 1.5 or 1,5, and 31/01 or 01/31.

Most cells read in only one of the two, or the same in both. Only a cell such as 6.100 or 01/02/2024
depends on the choice, so the choice is made for a whole file before such a cell is read.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

import numpy as np

from rogeo.errors import RogeoError
from rogeo.tables.schema import NOT_STORED


@dataclass
class Evidence:
    """What one column's cells show about its notation."""

    proofs: dict[str, int] = field(default_factory=dict)  # the cells that only one notation reads
    # This error names a cell that the two notations read differently.
    unclear: RogeoError | None = None
    has_unclear_comma: bool = False

    @classmethod
    def of(
        cls, readings: Mapping[str, np.ndarray], refusal: Callable[[np.ndarray], RogeoError]
    ) -> "Evidence":
        """Compare the cells' ``readings`` in two notations, NaN where they do not fit."""
        (one, as_one), (other, as_other) = readings.items()
        fits_one, fits_other = ~np.isnan(as_one), ~np.isnan(as_other)
        proofs = {
            one: int((fits_one > fits_other).sum()),
            other: int((fits_other > fits_one).sum()),
        }
        unclear = fits_one & fits_other & (as_one != as_other)
        return cls(
            {notation: n for notation, n in proofs.items() if n},
            refusal(unclear) if unclear.any() else None,
        )

    def __bool__(self) -> bool:
        """Whether any cell is in a notation at all."""
        return bool(self.proofs or self.unclear)

    def add(self, later: "Evidence") -> None:
        for notation, n_cells in later.proofs.items():
            self.proofs[notation] = self.proofs.get(notation, 0) + n_cells
        self.unclear = self.unclear or later.unclear
        self.has_unclear_comma |= later.has_unclear_comma

    @property
    def proved(self) -> str | None:
        """The notation that the cells prove. If they prove both, it is the commoner one."""
        return max(self.proofs, key=self.proofs.__getitem__, default=None)


def settle(
    evidence: Mapping[str, Evidence],
    stored: Mapping[str, str | None],
    given: str | None,
    assume: Callable[[str], str | None] = lambda name: None,
) -> dict[str, str | None]:
    """Choose each column's notation, or None where no cell depends on it.

    A column's own proof comes first, then the user's option, then the notation stored in training
    unless the file proves another, then what the file's other columns prove, and last ``assume``.
    """
    proved = {name: found.proved for name, found in evidence.items() if found.proved}
    known = {name: notation for name, notation in stored.items() if notation != NOT_STORED}
    if any(known.get(name) not in (None, notation) for name, notation in proved.items()):
        known = {}
    shown = set(proved.values())
    common = shown.pop() if len(shown) == 1 else None
    chosen = {}
    for name, found in evidence.items():
        chosen[name] = proved.get(name) or given or known.get(name) or common
        if chosen[name] is None and found.unclear:
            chosen[name] = assume(name)
            if chosen[name] is None:
                raise found.unclear
    return chosen
