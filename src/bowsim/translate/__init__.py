"""From Python to one small typed tree."""

from bowsim.translate.refusals import Refusal, TranslationError

__all__ = ["Refusal", "TranslationError"]
