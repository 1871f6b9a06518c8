import csv
import io
import json
import sys
import warnings
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bowsim.core.errors import InputError, LimitError
from bowsim.files import documents as reader
from bowsim.files.documents import read_documents, read_keywords
from bowsim.files.tables import read_sheet
from bowsim.files.text import InputWarning

pytestmark = pytest.mark.filterwarnings("ignore::bowsim.files.text.InputWarning")

TEXTS = ("red fox, naïve", 'blue "jay"; café')
ROWS = '1,"red fox, naïve"\n2,"blue ""jay""; café"\n'
SAME_DOCUMENTS = [
    ("a.txt", '\nred fox, naïve\n \t\nblue "jay"; café', {}, [2, 4]),
    ("a.csv", f"id,text\n{ROWS}", {}, [2, 3]),
    ("a.csv", f"id,2024\n{ROWS}", {"column": "2024"}, [2, 3]),
    ("a.CSV", f"id, Review \n\n,\n{ROWS},\n", {"column": "review"}, [4, 5]),
    ("a.csv", f"Birds, beasts, and more\n\nid,text\n{ROWS}", {}, [4, 5]),
    ("a.csv", f"Text\nid,text\n{ROWS}", {}, [3, 4]),
    ("a.csv", f"Text,\nid,text\n{ROWS}", {}, [3, 4]),
    ("a.csv", f"A title,\nid,note\n{ROWS}", {"column": "2"}, [3, 4]),
    ("a.csv", "id,text\n" + ROWS.replace("\n", "\nid,text\n", 1), {"column": 2}, [2, 4]),
    ("a.csv", f"By,me\n\nid,note\n{ROWS}", {"column": "note"}, [4, 5]),
    ("a", json.dumps([{"text": t} for t in TEXTS], indent=1), {}, [2, 5]),
    ("a.csv", f"Who,,What\nid,text,note\n{ROWS.replace(chr(10), ',' + chr(10))}", {}, [3, 4]),
    ("a.csv", f",text\n{ROWS}", {}, [2, 3]),
    ("a.csv", ROWS, {"column": "2", "header": False}, [1, 2]),
    ("a.csv", 'sep=;\nid;text\n1;red fox, naïve\n2;"blue ""jay""; café"', {}, [3, 4]),
    ("a.csv", 'id;text;\n1;red fox, naïve;;\n2;"blue ""jay""; café"', {}, [2, 3]),
    ("a.csv", 'text\nred fox, naïve\nblue "jay"; café', {}, [2, 3]),
    ("a.csv", 'red fox, naïve\nblue "jay"; café', {"header": False}, [1, 2]),
    ("a.csv", 'red fox, naïve\nblue "jay"; café', {"layout": "lines"}, [1, 2]),
    ("a.tsv", 'by\ttext\n"Al\tred fox, naïve\n"B" C\tblue "jay"; café', {}, [2, 3]),
    ("a.txt", 'id\tnote\n1\tred fox, naïve\n2\tblue "jay"; café', {"column": "note"}, [2, 3]),
    ("a.jsonl", "\n\n".join(json.dumps({"id": 1, "text": t}) for t in TEXTS), {}, [1, 3]),
    ("a", "\n".join(json.dumps({"only": text}) for text in TEXTS), {}, [1, 2]),
    ("a.ndjson", "\n".join(map(json.dumps, TEXTS)), {}, [1, 2]),
    ("a.json", json.dumps([{"a": "", "b": t} for t in TEXTS], indent=1), {"column": "B"}, [2, 6]),
]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("case", range(len(SAME_DOCUMENTS)))
def test_every_way_of_saving_gives_the_same_documents_and_their_lines(tmp_path, case, encoding):
    name, content, options, lines = SAME_DOCUMENTS[case]
    path = tmp_path / name
    path.write_text(content, encoding, newline="\n" if encoding == "utf-8" else "\r\n")
    documents = read_documents(path, **options)
    assert documents.texts == TEXTS
    assert [documents.place(0), documents.place(1)] == [f"{path}:{line}" for line in lines]


@given(
    st.lists(st.text('ab ,;|\t"\n').map(str.strip), min_size=1, max_size=4),
    st.sampled_from(",;|\t"),
    st.sampled_from(["text", "2"]),
)
def test_what_a_csv_writer_wrote_is_read_back(texts, separator, column):
    table = io.StringIO()
    writer = csv.writer(table, delimiter=separator, lineterminator="\n")
    writer.writerows([("id", "text"), *enumerate(texts)])
    found = read_sheet(table.getvalue(), "f", column, separator=",", header=True)
    assert [cells[found.column] for cells in found.rows] == texts


CELLS = ["news|text", "a\nText\nb", "audio; text; video", "text", "x\ttext", "id,text", "body", "a"]


@given(
    st.lists(st.tuples(*[st.sampled_from(CELLS)] * 2), min_size=1, max_size=5),
    st.sampled_from(",;|\t"),
    st.sampled_from([None, "body", "2"]),
    st.sampled_from(["", "A title\n", "Birds, beasts, and more, 2024\n\n"]),
)
def test_no_cell_changes_the_separator_or_the_column(rows, separator, column, title):
    table = io.StringIO()
    writer = csv.writer(table, delimiter=separator, lineterminator="\n")
    writer.writerows([("id", "body", "tags"), *((k, *row) for k, row in enumerate(rows))])
    title = "" if column == "2" else title
    found = read_sheet(title + table.getvalue(), "f", column, separator=",", header=True)
    assert [cells[found.column] for cells in found.rows] == [body for body, _ in rows]


def test_one_column_keeps_cells_that_look_like_headers(tmp_path):
    cells = ["audio; text; video", "text", "a\nText\nb", "news|text"]
    (tmp_path / "a.csv").write_text('body\naudio; text; video\ntext\n"a\nText\nb"\nnews|text\n')
    assert list(read_documents(tmp_path / "a.csv")) == cells


@pytest.mark.parametrize(
    ("data", "column"),
    [
        ({"id": {"0": 1, "1": 2}, "text": {"0": "a", "1": "b"}}, None),
        ({"review": {"x": "a", "y": "b"}, "stars": {"x": 1, "y": 2}}, "Review"),
        ({"review": {"0": "a", "1": "b"}}, None),
        ({"0": {"id": 1, "text": "a"}, "1": {"id": 2, "text": "b"}}, None),
        ({"columns": ["id", "text"], "index": [0, 1], "data": [[1, "a"], [2, "b"]]}, None),
        ({"schema": {"fields": [{"name": "text"}]}, "data": [{"text": "a"}, {"text": "b"}]}, None),
        ([[1, "a"], [2, "b"]], 2),
        ({"0": "a", "1": "b"}, None),
        ({"text": ["a", "b"], "id": [1, 2]}, None),
        ({"count": 2, "data": ["a", "b"]}, None),
        ({"tags": ["x"], "page": {"items": [{"body": "a"}, {"body": "b"}]}}, None),
        ({"data": [{"doc": {"text": "a"}}, {"doc": {"text": "b"}}]}, "doc.text"),
        ({"doc": [{"text": "a"}, {"text": "b"}]}, "doc"),
        ([{"doc.text": "a"}, {"doc": {"Text": "b"}}], "doc.text"),
    ],
)
@pytest.mark.parametrize("indent", [None, 1])
def test_ordinary_json_is_read(tmp_path, data, column, indent):
    (tmp_path / "a.json").write_text(json.dumps(data, indent=indent))
    assert read_documents(tmp_path / "a.json", column=column).texts == ("a", "b")


def test_a_record_with_no_text_is_an_empty_document(tmp_path):
    (tmp_path / "a.jsonl").write_text('{"id": "x"}\n{"text": NaN}\n{"id": "y", "text": "a"}\nnull')
    assert read_documents(tmp_path / "a.jsonl").texts == ("", "", "a", "")


@pytest.mark.parametrize("column", ["note", 2])
@pytest.mark.parametrize(
    ("rows", "doubt"),
    [
        ("1,a\n2,b\nTotal,2", "line 4 .* a total"),
        ("1,a\n2,b\nSumme,zwei", "line 4 .* a total"),
        (",(words)\n1,a\n2,b", "line 2 .* units"),
        ("-,\n1,a\n2,b", "line 2 .* units"),
        ("Nummer,Notiz\n1,a\n2,b", "line 2 .* second header"),
    ],
)
def test_a_row_that_may_be_no_document_gets_a_warning(tmp_path, rows, doubt, column):
    (tmp_path / "a.csv").write_text(f"id,note\n{rows}")
    with pytest.warns(InputWarning, match=doubt) as caught:
        assert len(read_documents(tmp_path / "a.csv", column=column)) == 3
    assert len(caught) == 1
    (tmp_path / "a.csv").write_text("id,note\nNA,a\n1,b\n2,total recall\n")
    with warnings.catch_warnings(action="error"):
        read_documents(tmp_path / "a.csv", column=column)


def test_many_taken_for_one_get_a_warning(tmp_path):
    (tmp_path / "0.jsonl").write_text('{"text": "a"}\n{"text": "b"}\n')
    with pytest.warns(InputWarning, match="to read the records"):
        read_documents(tmp_path)
    for content in ('["apple","tree"]', '[\n "apple"\n]', "apple, tree", "id;word\n1;apple"):
        (tmp_path / "k").write_text(content)
        with pytest.warns(InputWarning, match="one keyword on each line"):
            read_keywords(tmp_path / "k")


def test_colour_codes_are_removed(tmp_path):
    (tmp_path / "a.txt").write_text("\x1b[1;32mred\x1b[0m fox\n")
    assert read_documents(tmp_path / "a.txt").texts == ("red fox",)


@pytest.mark.parametrize("name", ["a.txt", "a.csv", "a.json", "a"])
def test_a_long_blank_start_is_no_quadratic_work(tmp_path, name):
    """A pattern that goes back over the blank lines would take hours."""
    (tmp_path / name).write_text("\n" * 1_000_000 + '"text"\n"a"\n')
    assert read_documents(tmp_path / name).lines[-1] == 1_000_002


def test_threads_leave_the_field_limit_of_csv_as_it_was(tmp_path):
    (tmp_path / "a.csv").write_text("id,text\n" + f"1,{'a' * 200_000}\n" * 3)
    before = csv.field_size_limit()
    with ThreadPoolExecutor(4) as pool:
        assert set(map(len, pool.map(read_documents, [tmp_path / "a.csv"] * 8))) == {3}
    assert csv.field_size_limit() == before


def test_a_cell_may_be_long_empty_or_of_several_lines(tmp_path):
    (tmp_path / "a.csv").write_text(f'id,text\n1,"a\n\nb"\n2,\n3,{"c" * 200_000}\n')
    documents = read_documents(tmp_path / "a.csv")
    assert documents.texts == ("a\n\nb", "", "c" * 200_000)
    assert list(documents.lines) == [2, 5, 6]


def test_stray_quotation_marks_in_a_tsv_swallow_no_row(tmp_path):
    (tmp_path / "a.tsv").write_text('id\ttext\n1\t"a\n2\tb\n3\t15"\n')
    assert read_documents(tmp_path / "a.tsv").texts == ('"a', "b", '15"')


def test_lines_that_look_like_a_table_or_json_say_so(tmp_path):
    for text, resembles in [("id,note\n1,a", "csv"), ('{"text": "a"}', "json"), ("a, b\nc", None)]:
        (tmp_path / "a.txt").write_text(text)
        assert read_documents(tmp_path / "a.txt").resembles == resembles


def test_a_link_is_followed_once_and_a_broken_one_is_named(tmp_path):
    for name in ("in/z", "out"):
        (tmp_path / name).mkdir(parents=True)
        (tmp_path / name / "a.txt").write_text(name)
    for name, target in zip("abcde", ["../out", "../out", "..", "z", "gone"], strict=True):
        (tmp_path / "in" / name).symlink_to(target)
    documents = read_documents(tmp_path / "in")
    assert (documents.texts, documents.skipped) == (("out", "in/z"), (str(tmp_path / "in/e"),))


def test_only_a_line_end_ends_a_document(tmp_path):
    (tmp_path / "a.txt").write_text("a\fb\u2028c\x85d\ne", "utf-8")
    assert len(read_documents(tmp_path / "a.txt")) == 2


@pytest.mark.parametrize(
    ("name", "content", "column", "message"),
    [
        ("a.txt", " \n\n", None, "has no documents"),
        ("a.csv", "", None, "has no documents"),
        ("a.csv", "id,text\n", None, "has no documents"),
        ("a.csv", "id,note\n1,a\n", None, "which column.*line 1 has 'id', 'note'"),
        ("a.csv", "kind,note\ntext,a\nimage,b\n", None, "line 1 has 'kind', 'note'"),
        ("a.csv", "red fox\nblue jay\n", None, "--no-header"),
        ("a.csv", "id;note\n3;a\n4;b", "3", "no column '3'.*'id', 'note'"),
        ("a.csv", "id,text,note\n1,a\n2,b\n3,c", "2", "header may be line 1 or line 2"),
        ("a.csv", "text\na; b\nc; d\ne; f", "1", "header may be line 1 or line 2"),
        ("a.csv", "1;a, b\n2;c, d", "2", "separated by ',' or by ';'"),
        ("a.csv", "id,type,note\n1,text,a\n2,image,b", "text", "no column 'text'"),
        ("a.csv", "text,text\na,b\n", None, "columns 1 and 2"),
        ("a.csv", "id,text\n1,a\n2,b, c\n", None, "line 3.*2 columns.*has 3"),
        ("a.csv", "id,text\n1,a\nthe end\n", None, "line 3.*2 columns.*has 1"),
        ("a.csv", 'id,text\n1,"a\n2,b\n', None, "line 2: a quoted cell is not closed"),
        ("a.jsonl", '{"text": "a"}\n{"text": b}', None, "line 2, column 10: not valid JSON"),
        ("a.jsonl", '{"text": "a"}\n{"body": "b"}', "note", "line 1: no 'note'.*'body'"),
        ("a.csv", "id,note,tags\n1,a,news|text\n2,b,c|d", None, "line 1 has 'id', 'note'"),
        ("a.csv", "note\nred\ntext\nblue", None, "line 1 has 'note'"),
        ("a.csv", "note\naudio; text; video\nred\nblue", None, "line 1 has 'note'"),
        ("a.json", '{"a": {"0": "x"}, "b": {"0": "y"}}', None, "--column.*'a', 'b'"),
        ("a.jsonl", '{"a": "a", "b": "b"}', None, "--column.*'a', 'b'"),
        ("a.jsonl", '{"text": ["a"]}\n{}', None, "line 1: expected a string under 'text'"),
        ("a.json", '["a", "b"', None, "not valid JSON"),
        ("a.json", '["a"] ["b"]', None, "more follows"),
        pytest.param("a.json", "[" * 100_000, None, "too deeply", id="deep"),
    ],
)
def test_a_faulty_or_ambiguous_file_gets_its_cause(tmp_path, name, content, column, message):
    (tmp_path / name).write_text(content)
    with pytest.raises(InputError, match=message):
        read_documents(tmp_path / name, column=column)


def test_a_folder_gives_its_text_files_in_order_of_name(tmp_path):
    files = {"b.txt": b"two\nlines\n", "a/z.md": b"first", ".git/x": b"no", "c.pdf": b"%PDF-1"}
    for name, content in files.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_bytes(content)
    documents = read_documents(tmp_path)
    assert documents.texts == ("first", "two\nlines")
    assert documents.place(1) == f"{tmp_path / 'b.txt'}:1"
    assert documents.skipped == (str(tmp_path / "c.pdf"),)


@pytest.mark.parametrize(
    ("content", "column"), [("é\nb", None), ("n;t\n1;é\n2;b", "t"), ('{"text":"é"}\n"b"', None)]
)
def test_standard_input_takes_every_layout(monkeypatch, content, column):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(content.encode("utf-16"))))
    assert read_documents("-", column=column).texts == ("é", "b")


def test_too_many_lines_are_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(reader, "MAX_LINES", 2)
    (tmp_path / "a").write_text("a\nb\nc\n")
    with pytest.raises(LimitError, match="limit of 2 lines"):
        read_documents(tmp_path / "a")


def test_keywords_keep_their_order_spelling_and_repeats(tmp_path):
    (tmp_path / "k").write_text("Oslo \r\n\r\nnew york\r\nOslo", "utf-16", newline="")
    assert read_keywords(tmp_path / "k") == ("Oslo", "new york", "Oslo")
    (tmp_path / "k").write_text("\n")
    with pytest.raises(InputError, match="no keywords"):
        read_keywords(tmp_path / "k")
