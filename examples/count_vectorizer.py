"""scikit-learn's binary CountVectorizer against ValidBOW."""

from sklearn.feature_extraction.text import CountVectorizer

import bowsim
from bowsim.testing import embedding_suite


def as_it_comes(documents: list[str], keywords: list[str]) -> object:
    """It drops words of one letter, and folds the case of the texts but not of the keywords."""
    return CountVectorizer(binary=True, vocabulary=keywords).transform(documents)


def mended(documents: list[str], keywords: list[str]) -> object:
    """Texts and keywords go through one tokeniser, and a repeated keyword repeats its column."""
    folded = [bowsim.words(keyword)[0] for keyword in keywords]
    distinct = sorted(set(folded))
    vectorizer = CountVectorizer(binary=True, analyzer=bowsim.words, vocabulary=distinct)
    return vectorizer.transform(documents)[:, [distinct.index(word) for word in folded]]


if __name__ == "__main__":
    print(embedding_suite(as_it_comes).check().failures[0])
    print(embedding_suite(mended).check())
