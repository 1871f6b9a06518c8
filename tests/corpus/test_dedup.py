"""``find_duplicates``, and ``bowsim dedup`` from any files to any files."""

import csv
import gzip
import json
import subprocess
import sys
import warnings
from datetime import date
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from typer.testing import CliRunner
from xopen import xopen

from bowsim import InputError, LimitError
from bowsim.cli.app import application
from bowsim.corpus import dedup_files, find_duplicates
from bowsim.corpus.shards import Corpus, excerpt
from bowsim.files import read_documents
from bowsim.files.text import InputWarning

CHAIN = ["a b c", "b c d", "c d e", "x y", "A, b: c!"]  # Neighbours have a Jaccard index of 1/2.
RECORDS = [{"id": f"n{k}", "text": text, "note": f'é, "{k}"\n.'} for k, text in enumerate(CHAIN)]
KEPT = [RECORDS[0], RECORDS[3]]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def run(words, stdin=None):
    command, *rest = words.split()
    done = CliRunner().invoke(application(command), [command, *rest], stdin, catch_exceptions=False)
    return done.stdout


def save(name, records):
    Path(name).parent.mkdir(exist_ok=True)
    if name.endswith(".parquet"):
        pq.write_table(pa.Table.from_pylist(records), name)
        return
    with xopen(name, "wt", encoding="utf-8", threads=0) as file:
        if ".jsonl" in name:
            file.writelines(json.dumps(record) + "\n" for record in records)
        elif ".json" in name:
            json.dump(records, file, indent=1)
        else:
            writer = csv.DictWriter(file, records[0], delimiter="\t" if ".tsv" in name else ",")
            writer.writeheader()
            writer.writerows(records)


def load(name):
    if name.endswith(".parquet"):
        return pq.read_table(name).to_pylist()
    with xopen(name, "rt", encoding="utf-8", newline="", threads=0) as file:
        if ".json" in name:
            return list(map(json.loads, file)) if ".jsonl" in name else json.load(file)
        return list(csv.DictReader(file, delimiter="\t" if ".tsv" in name else ","))


def listing():
    return sorted(path.name for path in Path().iterdir())


def clean(paths, **options):
    return dedup_files(paths, 0.5, by="jaccard", **options)


def test_groups_chain_unless_the_rule_is_direct():
    found = find_duplicates(CHAIN, 0.5, by="jaccard")
    assert (found.groups, found.largest, found.kept.tolist()) == (
        [[0, 1, 2, 4]],
        [0, 1, 2, 4],
        [0, 3],
    )
    found = find_duplicates(CHAIN, "1/2", by="jaccard", rule="direct")
    assert (found.groups, found.dropped.tolist()) == ([[0, 1, 4]], [1, 4])
    assert find_duplicates(CHAIN, "0.50000000000000000001", by="jaccard").groups == [[0, 4]]
    assert find_duplicates(CHAIN, 2 / 3).groups == [[0, 1, 2, 4]]


@pytest.mark.parametrize("column", [list, pd.Series, pa.array])
def test_a_missing_or_wordless_document_is_kept(column):
    assert find_duplicates(column([None, "a b", "?", "?", "b a"]), 0).groups == [[1, 4]]
    assert find_duplicates(column([["a", "b"], None, ["b", "a"]]), 1).groups == [[0, 2]]
    assert find_duplicates(column(["a b", "b a", "a b"]), 0.1, shingles=2).groups == [[0, 2]]
    assert find_duplicates(column([]), 0.5).groups == find_duplicates(["?"], 0.5).largest == []


@pytest.mark.parametrize(
    ("threshold", "options", "message"),
    [(80, {}, "from 0 to 1"), (1, {"by": "inner"}, "jaccard"), (1, {"rule": "last"}, "direct")],
)
def test_a_wrong_choice_is_named(threshold, options, message):
    with pytest.raises(InputError, match=message):
        find_duplicates(CHAIN, threshold, **options)


def test_the_command_reports_the_groups_and_the_largest():
    save("a.jsonl", RECORDS)
    assert run("dedup a.jsonl --threshold 1 --id id") == (
        "kept 4 of 5 documents; dropped 1 from 1 group\n"
        "the largest group has 2 documents:\n"
        "  a.jsonl:1  [n0]  a b c\n  a.jsonl:5  [n4]  A, b: c!\n"
    )
    answer = json.loads(
        run("dedup a.jsonl - --threshold 1 --id id --json", '{"id":7,"text":"y x"}')
    )
    assert (answer["documents"], answer["kept"], answer["groups"]) == (6, 4, [[0, 4], [3, 5]])
    assert answer["group_ids"] == [["n0", "n4"], ["n3", 7]]


NAMES = "a.jsonl a.json a.csv a.tsv a.parquet a.jsonl.gz a.csv.zst".split()


@pytest.mark.parametrize("source", NAMES)
@pytest.mark.parametrize("target", NAMES)
def test_kept_records_are_whole_from_any_layout_to_any(source, target):
    save(f"in/1{source}", RECORDS[:2])
    save(f"in/2{source}", RECORDS[2:])
    clean("in", shards=True, out=target, dropped="d.jsonl", id_column="id")
    assert load(target) == KEPT
    report = [(r["dropped_id"], r["kept_id"], r["score"], r["jaccard"]) for r in load("d.jsonl")]
    assert report == [("n1", "n0", 0.5, "1/2"), ("n2", "n0", 0.2, "1/5"), ("n4", "n0", 1, "1")]


@pytest.mark.parametrize(
    ("name", "header", "kept"),
    [
        ("a.csv", "id;text\n", '007; "a;\n""b"""\n'),
        ("a.tsv", "id\ttext\n", '1\t"a" b\n'),
        ("a.jsonl", "", '{"n":1.10, "big": 1e999,"text":"\\u0061 b"}\n'),
        ("a.txt", "", "  a \x1b[1mb \n"),
    ],
)
def test_in_its_own_layout_a_record_is_copied_as_it_stands(name, header, kept):
    Path(name).write_text(header + kept * 2)
    for out in f"out{name}", "out":
        clean(name, out=out)
        assert Path(out).read_text() == header + kept


@pytest.mark.parametrize("out", ["o.csv", "o.tsv", "o.jsonl", "o.parquet"])
def test_a_line_end_inside_a_cell_is_kept_as_it_was_saved(out):
    records = [{"note": "a\r\nb\r", "text": "\nc\rd\r\r\ne"}, {"note": "", "text": "f\r\n\ng"}]
    save("a.csv", [records[0], *records])
    clean("a.csv", out=out)
    assert load(out) == records


def test_a_suffix_that_names_no_layout_gets_a_warning():
    save("a.jsonl", RECORDS)
    with pytest.warns(InputWarning, match=r"o\.xlsx names no layout, so it gets the input's: json"):
        clean("a.jsonl", out="o.xlsx")


@pytest.mark.parametrize("orient", ["columns", "split", "records", "index", "table"])
def test_a_frames_records_are_whole_in_any_of_its_layouts(orient):
    pd.DataFrame(RECORDS).to_json(
        "a.json", orient=orient, index=None if orient != "table" else False
    )
    clean("a.json", out="b.jsonl", id_column="id")
    assert load("b.jsonl") == KEPT


@pytest.mark.parametrize(("out", "gap"), [("o.csv", ""), ("o.parquet", None)])
def test_shards_that_differ_lose_no_field(out, gap):
    save("a.csv", [{"text": "a", "x": "1"}])
    save("b.jsonl", [{"y": "2", "text": "b"}])
    Path("c.txt").write_text("")
    clean(["a.csv", "c.txt", "b.jsonl"], out=out)
    assert load(out) == [{"text": "a", "x": "1", "y": gap}, {"text": "b", "x": gap, "y": "2"}]


def test_parquet_keeps_its_types_and_gives_them_to_json_as_text():
    rows = [{"doc": {"text": "a"}, "day": date(2020, 1, 2), "x": float("inf"), "raw": b"\xff"}]
    save("a.parquet", rows * 2)
    clean("a.parquet", column="doc.text", out="b.parquet")
    clean("a.parquet", column="doc.text", out="b.jsonl")
    assert load("b.parquet") == rows
    assert load("b.jsonl") == [
        {"doc": {"text": "a"}, "day": "2020-01-02", "x": None, "raw": "/w=="}
    ]


def test_csv_keeps_the_numbers_that_json_lacks():
    save("a.parquet", [{"text": str(x), "x": x} for x in (np.nan, -np.inf, None, 0.1)])
    clean("a.parquet", out="b.csv")
    assert [row["x"] for row in load("b.csv")] == ["NaN", "-Infinity", "", "0.1"]


@pytest.mark.parametrize("out", ["o.parquet", "o.jsonl"])
def test_parquet_that_was_saved_from_views_of_strings_is_as_any_other(out):
    view = pa.string_view()
    kinds = {"id": view, "text": view, "meta": pa.struct({"tags": pa.list_(view)})}
    rows = [{"id": name, "text": "a", "meta": {"tags": [name]}} for name in "xy"]
    pq.write_table(pa.Table.from_pylist(rows, pa.schema(kinds)), "a.parquet")
    clean("a.parquet", out=out, dropped="d.csv", id_column="id")
    assert (load(out), load("d.csv")[0]["dropped_id"]) == (rows[:1], "y")


def test_a_column_in_the_names_of_folders_is_not_lost_in_silence():
    for name in "lang=de/a.parquet", "lang=en/a.parquet", "lang=en/b.parquet":
        save(name, RECORDS)
    with warnings.catch_warnings(action="error"):
        clean("lang=en", shards=True, out="o.parquet")
    with pytest.warns(InputWarning, match="lang=de name a column"):
        clean(["lang=en", "lang=de"], shards=True, out="o.parquet")


def test_a_text_file_takes_only_the_texts_and_says_so():
    save("a.jsonl", [{"id": 1, "text": "a\r\nb"}])
    with pytest.warns(InputWarning, match="only the texts"):
        clean("a.jsonl", out="a.txt")
    assert Path("a.txt").read_text() == "a b\n"


def test_a_folder_is_one_document_a_file_unless_it_is_shards():
    save("in/b.jsonl", RECORDS)
    save("in/a.jsonl.gz", RECORDS[3:4])
    for name in "_SUCCESS", "README.md":
        Path("in", name).write_text("x y")
    with pytest.warns(InputWarning) as heard:
        assert clean("in", out="o.jsonl").groups == [[0, 1]]
    assert "--shards" in str(heard[0].message)
    assert load("o.jsonl")[0] == {"file": str(Path("in/README.md")), "text": "x y"}
    with pytest.warns(InputWarning, match="skipped 1 file .*README.md"):
        assert clean("in", shards=True).groups == [[0, 4], [1, 2, 3, 5]]
    assert clean("in/*.json*", shards=True).groups == [[0, 4], [1, 2, 3, 5]]
    assert read_documents("in/a.jsonl.gz").texts == ("x y",)


@pytest.mark.parametrize(
    ("name", "data", "message"),
    [
        ("b.jsonl", b'{"text": "a"}\n{"text": "b"\n{"text": "c"}\n', r"b\.jsonl, line 2\b"),
        ("b.jsonl", b'{"text": "a"}\n{"text": "b\n{"text": "c"}\n', r"line 2: .* the line ends"),
        ("b.jsonl", b'{"text": "a"}\n{"text": ["b"]}\n', r"b\.jsonl, line 2: expected a string"),
        ("b.jsonl.gz", gzip.compress(b'{"text": "a"}\n\n{"text'), r"b\.jsonl\.gz, line 3\b"),
        ("b.txt.gz", gzip.compress(b"a\n" * 9)[:-9], r"b\.txt\.gz, line \d+ .* cut short"),
        ("b.txt.zst", b"plain", r"b\.txt\.zst, line 1 .* damaged"),
        ("b.csv", b'id,text\n1,a\n2,"b\n', r"b\.csv, line 3"),
        ("b.txt", "café\nnaïve\n".encode() + b"x\xff\n", r"b\.txt is not valid UTF-8 .* line 3;"),
        ("b.txt", b"a\n\x81\x8d\x8f\n", r"b\.txt does not look like .* line 2;"),
        ("b.parquet", b"PAR1 no", r"b\.parquet cannot be read as Parquet"),
    ],
)
def test_a_malformed_shard_is_named_by_file_and_line_and_nothing_is_written(name, data, message):
    save("in/a.jsonl", RECORDS)
    Path("in", name).write_bytes(data)
    Path("o.jsonl").write_text("old")
    with pytest.raises(InputError, match=message):
        clean("in", shards=True, out="o.jsonl", dropped="d.csv")
    assert (listing(), Path("o.jsonl").read_text()) == (["in", "o.jsonl"], "old")


def test_a_shard_that_changes_midway_leaves_no_output(monkeypatch):
    for name in "abc":
        save(f"in/{name}.jsonl", [{"text": name}])
    group = Corpus.representatives
    monkeypatch.setattr(
        Corpus, "representatives", lambda *given: save("in/c.jsonl", RECORDS) or group(*given)
    )
    with pytest.raises(InputError, match=r"c\.jsonl changed"):
        clean("in", shards=True, out="o.jsonl")
    assert listing() == ["in"]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("dedup in/a.csv --out in/../in/a.csv", "the input itself"),
        ("dedup in --out in/a.csv", "the input itself"),
        ("dedup in --shards --dropped in/a.csv", "the input itself"),
        ("dedup in/a.csv --keywords k.txt --out k.txt", "the input itself"),
        ("dedup in/a.csv --out notes.py", "is not a file of records"),
        ("dedup k.txt --dropped in/a.csv", "is not a report"),
        ("dedup k.txt --out o.csv --dropped ./o.csv", "a file each"),
        ("dedup in --shards --out clean/", "names a folder"),
        ("pairs in/a.csv --out in/a.csv", "the input itself"),
        ("pairs k.txt --out o.xlsx", "ends in .csv"),
        ("dedup in/a.csv --id key", "no id column 'key'; its records have 'id', 'text'"),
        ("dedup in/a.csv nowhere.csv", "nowhere.csv: No such file"),
        ("dedup - --cluster local", "cannot read standard input"),
    ],
)
def test_what_would_lose_a_file_or_cannot_work_is_refused(words, message):
    save("in/a.csv", RECORDS)
    for name in "k.txt", "notes.py":
        Path(name).write_text("a\nb\n")
    before = {path: path.read_bytes() for path in Path().rglob("*.*")}
    with pytest.raises(InputError, match=message):
        run(f"{words} --threshold 1")
    assert {path: path.read_bytes() for path in Path().rglob("*.*")} == before


def test_the_limit_is_on_what_a_file_unpacks_to(monkeypatch):
    monkeypatch.setattr("bowsim.files.text.MAX_TEXT_BYTES", 1000)
    Path("a.txt.gz").write_bytes(gzip.compress(b"a\n" * 1000))
    with pytest.raises(LimitError, match="once unpacked"):
        clean("a.txt.gz")


def test_a_missing_extra_is_named_with_its_line(monkeypatch):
    Path("a.txt").write_text("a")
    monkeypatch.setitem(sys.modules, "pyarrow.parquet", None)
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(InputError, match=r"pip install 'bowsim\[parquet\]'"):
        clean("a.txt", out="o.parquet")
    with pytest.raises(InputError, match=r"pip install 'bowsim\[cluster\]'"):
        clean("a.txt", cluster="local")


def test_without_a_cluster_nothing_of_dask_loads():
    Path("a.txt").write_text("a b\nb a\n")
    words = "-X importtime -m bowsim dedup a.txt --threshold 1 --out o.txt".split()
    done = subprocess.run([sys.executable, *words], capture_output=True, text=True, check=True)
    assert "corpus.shards" in done.stderr
    assert not [name for name in ("dask", "distributed", "pyarrow") if name in done.stderr]


def test_a_report_has_ids_and_both_scores_and_no_formula():
    ids = ["=1+1", " @x", "-5", 'a;"=b"']
    save("@.jsonl", [{"id": name, "text": text} for name, text in zip(ids, CHAIN, strict=False)])
    assert run("pairs @.jsonl --id id --nearest 1 --out o.csv") == "wrote 4 pairs to o.csv\n"
    rows = load("o.csv")
    assert [row["first_id"] for row in rows] == ["'=1+1", "' @x", "-5", 'a;"=b"']
    assert list(rows[0].values())[2:] == [
        *("'@.jsonl:1", "1", "' @x", "'@.jsonl:2"),
        *(str(2 / 3), "4/9", "2"),
    ]
    run("pairs @.jsonl --id id --by jaccard --shingles 2 --out o.jsonl.gz")
    (row,) = load("o.jsonl.gz")
    assert (row["first_id"], row["score"], row["jaccard"]) == ("=1+1", 1 / 3, "1/3")


@pytest.mark.parametrize("form", ["", "--json"])
def test_a_long_answer_is_spelled_as_a_short_one(form, monkeypatch):
    rows = np.random.default_rng(0).integers(0, 30, (150, 30)).tolist()
    Path("é.txt").write_text("\n".join(" ".join(map(str, row[: 1 + row[0]])) for row in rows))
    short = run(f"pairs é.txt --threshold 0 {form}")
    monkeypatch.setattr("bowsim.fast.lines._FEW_LINES", 0)
    monkeypatch.setattr("bowsim.fast.lines._FIRST_CELLS", 2)
    assert run(f"pairs é.txt --threshold 0 {form}") == short
    assert short.count("é.txt" if not form else '"first"') == 150 * 149 // (2 if form else 1)


@pytest.mark.parametrize("out", ["o.csv.gz", "o.jsonl.zst"])
def test_a_report_of_many_blocks_is_the_same_as_one_of_one(out, monkeypatch):
    Path("a.txt").write_text("\n".join(CHAIN * 4))
    run(f"pairs a.txt --by jaccard --nearest 9 --out short-{out}")
    monkeypatch.setattr("bowsim.fast.lines._FEW_LINES", 0)
    monkeypatch.setattr("bowsim.fast.lines._BLOCK_BYTES", 500)
    run(f"pairs a.txt --by jaccard --nearest 9 --out {out}")
    assert load(out) == load(f"short-{out}") and len(load(out)) == 180


@pytest.mark.parametrize(
    ("text", "start"),
    [
        (" \n a\tb\x1b\x00c ", "a b c"),
        ("a" * 72 + " " * 99, "a" * 72),
        ("a" + " \x08" * 99 + "b", "a b"),
        ("a" * 72 + " " * 99 + "b", "a" * 71 + "…"),
    ],
)
def test_an_excerpt_is_one_short_line(text, start):
    assert excerpt(text) == start


def test_many_shards_give_few_warnings():
    for number in range(12):
        save(f"in/{number:02}.jsonl", [{"text": "a"}, {"text": ""}])
    with warnings.catch_warnings(record=True) as heard:
        warnings.simplefilter("always")
        assert len(clean("in", shards=True).kept) == 13
    assert [str(each.message)[:31] for each in heard[10:]] == [
        "the shards gave 2 more warnings",
        "kept 12 documents with no keywo",
    ]
