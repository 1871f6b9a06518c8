"""The library's text from the cache is what translating it with the user's program gives."""

from dataclasses import dataclass

import pytest

from bowsim import Mat, Vec, claim, definition, ensures
from bowsim.algebra.matrices import matmul, transpose
from bowsim.algebra.vectors import inner
from bowsim.attention.mlp import MLP
from bowsim.ir.tree import Variant
from bowsim.lean.package import printed
from bowsim.lean.package.printed import Translation, with_library
from bowsim.library import library_modules
from bowsim.network.attention import Mask
from bowsim.network.quantise import Binades
from bowsim.variables import A, B, D, N, R, S


@definition
@dataclass(frozen=True)
class Reading:
    label: int | str
    mask: Mask


@definition
def gram(E: Mat[N, D, S]) -> Mat[N, N, S]:
    return matmul(E, transpose(E))


@definition
def norm(cosine: list[int]) -> int:
    """The library has taken both names, in modules that this does not reach."""
    ensures(lambda result: result >= 0)
    total = 0
    for x in cosine:
        total += x * x
    return total


@claim
def inner_is_symmetric(v: Vec[D, R], w: Vec[D, R]) -> bool:
    return inner(v, w) == inner(w, v)


@definition
def weights(x: int) -> int:
    """The library has variables of this name, and its text does not change for it."""
    return x


@definition
def same(layer: MLP[A, B, S]) -> MLP[A, B, S]:
    return layer


@definition
def first_of(xs: tuple[Binades, ...]) -> Binades:
    return xs[0]


@definition
def either(x: Mask | int) -> Mask | int:
    return x


@pytest.fixture
def kept():
    if (library := printed._kept_library()) is None:
        pytest.skip("the cache cannot be written")
    return library


def test_a_program_costs_only_what_it_reaches_and_gives_the_same_text(kept):
    targets = [Reading, gram, norm, weights, inner_is_symmetric]
    quick = with_library(targets, "My.Own")
    whole = Translation.of([*library_modules(), *targets], "My.Own")
    assert len(quick.program.declarations) < 20 < len(whole.program.declarations)
    for part in ("modules", "definitions", "goals"):
        assert [*vars(quick.printed)[part].items()] == [*vars(whole.printed)[part].items()]
    assert quick.printed.trusted == whole.printed.trusted
    assert quick.names.reserved() == whole.names.reserved()
    # A union of plain types goes to the first module that has it, which would be the library's.
    unions = [d for d in whole.program.declarations if isinstance(d, Variant)]
    assert [union.origin.module for union in unions] == [__name__]


@pytest.mark.parametrize("target", [same, first_of, either])
def test_a_program_that_bears_on_the_library_is_translated_with_it(kept, target, monkeypatch):
    monkeypatch.setattr(printed, "library_modules", lambda: [gram])
    assert with_library([target], "User").program.find(gram)


@pytest.fixture
def cached(kept, tmp_path, monkeypatch):
    """Reads a cache of its own, for a source of one file, and counts the printings."""
    (source := tmp_path / "source" / "a.py").parent.mkdir()
    source.write_text("x = 1")
    printings = []

    def printed_afresh():
        printings.append(source.read_text())
        return printed._sealed(kept)

    def read():
        assert printed._kept_library.__wrapped__() == kept
        return printings

    monkeypatch.setattr(printed, "_ROOT", source.parent)
    monkeypatch.setattr(printed, "_printed_afresh", printed_afresh)
    monkeypatch.setattr(printed, "cache_prefix", lambda: tmp_path / "lean")
    return read


def test_the_library_is_printed_once_for_each_source(cached, tmp_path):
    assert cached() == cached() == ["x = 1"]
    (tmp_path / "source" / "a.py").write_text("x = 2")
    assert cached() == cached() == ["x = 1", "x = 2"]
    assert len([*(tmp_path / "printed").iterdir()]) == 1


@pytest.mark.parametrize(
    "damage",
    [lambda _: b"", lambda text: text[:-9], lambda text: text.replace(b"matmul", b"matadd")],
)
def test_a_damaged_cache_is_printed_again(cached, tmp_path, damage):
    cached()
    (file,) = (tmp_path / "printed").iterdir()
    file.write_bytes(damage(file.read_bytes()))
    assert len(cached()) == len(cached()) == 2


def test_nothing_is_kept_if_the_source_changes_meanwhile(cached, kept, tmp_path, monkeypatch):
    def printed_afresh():
        (tmp_path / "source" / "b.lean").touch()
        return printed._sealed(kept)

    monkeypatch.setattr(printed, "_printed_afresh", printed_afresh)
    assert printed._kept_library.__wrapped__() is None
    assert not [*(tmp_path / "printed").iterdir()]


def test_a_cache_that_cannot_be_written_is_done_without(cached, tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setattr(printed, "cache_prefix", lambda: tmp_path / "file" / "lean")
    monkeypatch.setattr(printed, "_kept_library", printed._kept_library.__wrapped__)
    monkeypatch.setattr(printed, "library_modules", lambda: [gram])
    assert with_library([norm], "User").program.find(gram)
