"""Where a pickle of version 0.1 finds ``Float``."""

from bowsim.numbers.formats.format import Float

__all__ = ["Float"]
