"""Bag-of-words document similarity: occurrence, embedding, contracts and problems."""
