import gzip
import random

import pytest

from bowsim.core.errors import InputError, LimitError
from bowsim.files.text import BinaryFileError, decode, read_text

TEXT = "naïve “café”\nÅrhus – 5 €\n"


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r", "\r\r\n"])
@pytest.mark.parametrize(
    "encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"]
)
def test_encoding_and_line_ends_change_nothing(encoding, line_end):
    assert decode(TEXT.replace("\n", line_end).encode(encoding), "f") == TEXT


def test_utf16_in_another_alphabet_needs_no_mark():
    assert decode("добрый день\nмир\n".encode("utf-16-le"), "f") == "добрый день\nмир\n"


def test_overstruck_and_coloured_text_is_text():
    assert decode(b"_\b_\ba \x1b[1m\x07", "f") == "_\b_\ba \x1b[1m\x07"


@pytest.mark.parametrize(
    "data",
    [
        b"%PDF-1.7\n",
        b"PK\x03\x04abc",
        gzip.compress(b"text"),
        bytes(100),
        bytes(range(256)),
        b"\x01\x00\x02\x00\x03\x00",
        random.Random(0).randbytes(5000).replace(b"\0", b"a"),
        b"text\n" * 5000 + b"\0",
    ],
    ids=lambda data: data[:6].hex(),
)
def test_a_binary_file_is_refused(data):
    with pytest.raises(BinaryFileError, match="not text"):
        decode(data, "f")


def test_a_stray_byte_in_utf8_is_named_and_garbles_nothing():
    with pytest.raises(InputError, match="UTF-8 except at line 3"):
        decode(TEXT.encode() + b"caf\xe9", "f")


@pytest.mark.parametrize(("text", "encoding"), [("добрый день", "cp1251"), ("東京の天気", "sjis")])
def test_another_legacy_encoding_is_not_guessed_but_can_be_named(text, encoding):
    with pytest.raises(InputError, match="--encoding"):
        decode(text.encode(encoding), "f")
    assert decode(text.encode(encoding), "f", encoding) == text
    assert decode(text.encode(), "f", encoding) == text


@pytest.mark.parametrize(("encoding", "message"), [("ascii", "byte 2"), ("rot13", "no text enc")])
def test_a_wrong_encoding_is_an_input_error(encoding, message):
    with pytest.raises(InputError, match=message):
        decode(TEXT.encode("cp1252"), "f", encoding)


def test_a_file_past_the_limit_is_refused(tmp_path):
    (tmp_path / "f").write_text("four")
    assert read_text(tmp_path / "f", limit=4) == "four"
    with pytest.raises(LimitError, match="limit of 3 bytes"):
        read_text(tmp_path / "f", limit=3)


@pytest.mark.parametrize("name", ["missing", ""])
def test_an_unreadable_path_is_named(tmp_path, name):
    with pytest.raises(InputError, match=tmp_path.name):
        read_text(tmp_path / name)
