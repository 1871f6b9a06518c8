from bowsim import ensures


def distinct(documents: list[str]) -> list[str]:
    """Drop each document that repeats an earlier one."""
    ensures(lambda result: set(result) == set(documents))
    ensures(lambda result: len(set(result)) == len(result))
    kept: list[str] = []
    for document in documents:
        if document not in kept:
            kept.append(document)
    return kept
