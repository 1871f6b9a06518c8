import random

import pytest


class SeededDraw:
    def __init__(self, seed):
        self.random = random.Random(seed)

    def integer(self, low, high):
        return self.random.randint(low, high)

    def choice(self, options):
        return self.random.choice(options)


@pytest.fixture
def draw(request):
    """Random choices that depend only on the name of the test."""
    return SeededDraw(request.node.name)
