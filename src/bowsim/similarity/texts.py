"""The occurrence datum of ordinary text, and the dimensions of its instances."""

from typing import Final

from bowsim.core.dims import Dim
from bowsim.similarity.occurrence import Occurrence
from bowsim.similarity.words import occurs, occurs_0_1


class Texts(Dim):
    """The rows of an embedding of texts: one for each text."""


class Keywords(Dim):
    """The columns of an embedding of texts: one for each keyword."""


WORD_OCCURRENCE: Final[Occurrence[str, str]] = Occurrence(str, str, occurs)
"""Documents and keywords are strings, and a keyword occurs as whole words, in any case."""

WORD_OCCURRENCE_0_1: Final[Occurrence[str, str]] = Occurrence(str, str, occurs_0_1)
"""That of an instance which bowsim 0.1 saved, if today's words would give it another matrix."""
