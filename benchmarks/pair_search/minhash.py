"""The peers of ``bowsim dedup`` at Jaccard 0.8, each from a text file to the file of kept lines.

Run as ``python minhash.py PEER FILE SHINGLES OUT``. It prints the lines in which the peer finds a
duplicate. Each has 128 hashes, and bowsim's words by the quickest means that Python has.
"""

import sys
from collections.abc import Iterable, Iterator
from pathlib import Path

_THRESHOLD, _HASHES, _BANDS = 0.8, 128, 8
_CUT = {
    code: chr(code).lower() if chr(code).isalnum() else " " for code in range(128) if code != 10
}


def _tokens(lines: list[str], size: int) -> Iterator[list[str]]:
    for words in map(str.split, lines):
        runs = zip(*(words[start:] for start in range(size)), strict=False) if size > 1 else ()
        yield words if size == 1 else list(map(" ".join, runs)) or [" ".join(words)]


def with_datasketch(lines: list[str], size: int) -> Iterable[list[int]]:
    """MinHash LSH, with the bands that it chooses."""
    from datasketch import MinHash, MinHashLSH

    index = MinHashLSH(_THRESHOLD, _HASHES)
    tokens = (list(map(str.encode, each)) for each in _tokens(lines, size))
    for number, sketch in enumerate(MinHash.generator(tokens, num_perm=_HASHES)):
        yield [number, *index.query(sketch)]
        index.insert(number, sketch, check_duplication=False)


def with_rensa(lines: list[str], size: int) -> Iterable[list[int]]:
    """Its batch interface, which gives each line's matches."""
    from rensa import RMinHash, RMinHashLSH

    sketches = RMinHash.from_token_sets(_tokens(lines, size), _HASHES, 42)
    index = RMinHashLSH(_THRESHOLD, _HASHES, _BANDS)
    index.insert_many(sketches)
    return index.query_all(sketches)


def with_rensa_flags(lines: list[str], size: int) -> Iterable[list[int]]:
    """Its quickest path, which samples tokens and says only which lines have some match."""
    from rensa import RMinHash, RMinHashLSH

    matrix = RMinHash.digest_matrix_from_token_sets_rho(list(_tokens(lines, size)), _HASHES, 42)
    flags = RMinHashLSH(_THRESHOLD, _HASHES, _BANDS).query_duplicate_flags_matrix_one_shot(matrix)
    return [[number for number, flag in enumerate(flags) if flag]]


def with_gaoya(lines: list[str], size: int) -> Iterable[list[int]]:
    """With its own compiled tokeniser."""
    from gaoya.minhash import MinHashStringIndex

    index = MinHashStringIndex(
        32, _THRESHOLD, _BANDS, _HASHES // _BANDS, None, "word", False, (size, size), "smallvec"
    )
    index.par_bulk_insert_docs(list(range(len(lines))), lines)
    return index.par_bulk_query(lines)


PEERS = {
    "datasketch": with_datasketch,
    "rensa": with_rensa,
    "rensa, flags only": with_rensa_flags,
    "gaoya": with_gaoya,
}


def main(peer: str, path: str, size: str, out: str) -> None:
    """Of each set of matches it keeps the first."""
    text = Path(path).read_text("utf-8")
    matched, dropped = set(), set()
    for matches in PEERS[peer](text.translate(_CUT).splitlines(), int(size)):
        if len(matches) > 1:
            matched.update(matches)
            dropped.update(sorted(matches)[1:])
    kept = (line for number, line in enumerate(text.splitlines(True)) if number not in dropped)
    Path(out).write_text("".join(kept), "utf-8")
    print(*matched)


if __name__ == "__main__":
    main(*sys.argv[1:])
