"""A counter that makes one pass is equal to its one-line specification."""

from bowsim import ensures, invariant


def count_words(words: list[str]) -> dict[str, int]:
    """How often each word occurs."""
    ensures(lambda result: result == {word: words.count(word) for word in words})
    counts: dict[str, int] = {}
    for i, word in enumerate(words):
        invariant(set(counts) == set(words[:i]))
        invariant(all(counts[w] == words[:i].count(w) for w in counts))
        counts[word] = counts.get(word, 0) + 1
    return counts
