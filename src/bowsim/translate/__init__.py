"""The front end: from Python to the typed tree. It resolves names and finds types, and no more."""

from bowsim.ir.refusals import Refusal, TranslationError

__all__ = ["Refusal", "TranslationError"]
