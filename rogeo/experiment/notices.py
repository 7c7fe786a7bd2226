"""The messages that a run gives while it works."""

import sys
import textwrap
import warnings
from dataclasses import dataclass

from rogeo.errors import RogeoWarning, one_line


@dataclass(frozen=True)
class Notices:
    verbose: bool

    def inform(self, message: str) -> None:
        """Print a message, if the run is verbose."""
        if self.verbose:
            wrapper = textwrap.TextWrapper(80, break_long_words=False, break_on_hyphens=False)
            print(wrapper.fill(one_line(message)), file=sys.stderr, flush=True)

    def alert(self, message: str) -> None:
        """Give a message that the user must not miss: printed if verbose, and else as a warning."""
        if self.verbose:
            self.inform(message)
        else:
            warnings.warn(message, RogeoWarning, stacklevel=3)
