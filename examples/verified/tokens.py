"""A tokeniser with two states gives no empty token."""

from enum import Enum

from bowsim import ensures, invariant


class State(Enum):
    """Between words, or within one."""

    GAP = 0
    WORD = 1


def tokens(text: str) -> list[str]:
    """The runs of letters and digits."""
    ensures(lambda result: all(token != "" for token in result))
    out: list[str] = []
    state, word = State.GAP, ""
    for c in text:
        invariant(state == State.GAP or word != "")
        match state, c.isalnum():
            case State.WORD, False:
                out.append(word)
                state, word = State.GAP, ""
            case _, True:
                state, word = State.WORD, word + c
    return [*out, word] if word else out
