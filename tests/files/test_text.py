import gzip
import pickle
import random
import warnings

import pytest

from bowsim.core.errors import InputError, LimitError
from bowsim.files.text import BinaryFileError, InputWarning, decode, read_text

pytestmark = pytest.mark.filterwarnings("ignore:.*which is a guess")

TEXT = "naïve “café”\nÅrhus – 5 €\n"


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r", "\r\r\n"])
@pytest.mark.parametrize(
    "encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"]
)
def test_encoding_and_line_ends_change_nothing(encoding, line_end):
    assert decode(TEXT.replace("\n", line_end).encode(encoding), "f") == TEXT


@pytest.mark.parametrize("text", ["red fox\n", TEXT, "добрый день\nмир\n", "東京の天気\n"])
@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be"])
def test_utf16_needs_no_mark(text, encoding):
    with pytest.warns(InputWarning, match="which is a guess"):
        assert decode(text.encode(encoding), "f") == text
    assert decode(text.encode(encoding), "f", encoding) == text


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
@pytest.mark.parametrize(
    "text",
    [
        *("£5 ½ ©®\n", "ÉTÉ café “a”\n", "ÉÈÀÇ éééé\n", "→\n", "½\n", "1½\n10²\n", "🙂 ★★★ →→\n"),
        *("0 ≤ k ∧ a + b - l ≤ k ∧ k ≤ b\n", "id,text\n1,€aa→\n", "id,text\n1,ba→a \n"),
    ],
)
def test_short_utf8_that_is_dense_with_accents_and_symbols_is_read_right(text, encoding):
    with warnings.catch_warnings(action="error"):
        assert decode(text.encode(encoding), "f") == text


@pytest.mark.parametrize("text", ["élève\nété\nçà\n", "ÉTÉ café “a”\n", "1½\n10²\n", "à\n"])
def test_a_short_list_of_words_in_windows_1252_is_read(text):
    assert decode(text.encode("cp1252"), "f") == text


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
        random.Random(0).randbytes(5000),
        b"text\n" * 5000 + b"\0",
        b"The quick brown fox jumps over the lazy dog.\n\0" * 10,
    ],
    ids=lambda data: data[:6].hex(),
)
def test_a_binary_file_is_refused(data):
    with pytest.raises(BinaryFileError, match="not text"):
        decode(data, "f")


@pytest.mark.parametrize(
    ("data", "kind"),
    [
        (b'\x40\0\0\0\0\0\0\0{"w":{"dtype":"F32"}}', "safetensors"),
        (b"GGUF\3\0\0\0", "GGUF"),
        (b"PK\3\4", "PyTorch"),
        (pickle.dumps([1]), "pickle"),
    ],
)
def test_a_file_of_weights_is_named_as_what_it_is(data, kind):
    with pytest.raises(BinaryFileError, match=kind):
        decode(data, "f")


def test_a_guess_is_said_and_nothing_else_is():
    polish = "Łódź jest ładna"
    with pytest.warns(InputWarning, match="read f as cp1252, which is a guess.*--encoding"):
        decode(polish.encode("cp1250"), "f")
    with warnings.catch_warnings(action="error"):
        assert decode(polish.encode("cp1250"), "f", "cp1250") == polish
        for encoding in ("utf-8", "utf-8-sig", "utf-16", "utf-32"):
            assert decode(polish.encode(encoding), "f") == polish
        assert decode(b"[[1, 2]]", "f") == "[[1, 2]]"


def test_random_bytes_with_no_nul_are_refused():
    with pytest.raises(InputError, match="does not look like"):
        decode(random.Random(0).randbytes(5000).replace(b"\0", b"a"), "f")


def test_a_stray_byte_in_utf8_garbles_nothing():
    with pytest.raises(InputError, match="save it as UTF-8"):
        decode(TEXT.encode() + b"caf\xe9", "f")


@pytest.mark.parametrize(("text", "encoding"), [("добрый день", "cp1251"), ("東京の天気", "sjis")])
def test_another_legacy_encoding_is_never_misread_in_silence_and_can_be_named(text, encoding):
    with (
        warnings.catch_warnings(action="error"),
        pytest.raises((InputError, InputWarning), match="--encoding"),
    ):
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
