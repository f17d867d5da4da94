import bz2
import csv
import gzip
import io
import random
from contextlib import chdir
from pathlib import Path
from tempfile import TemporaryDirectory

import conllu
import pytest
from hypothesis import given
from hypothesis import strategies as st

from helpers import SAMPLE, is_tree, trees
from treelens.errors import InputError, TreelensError
from treelens.text.reader import read_input
from treelens.treebank.conllu_reader import parse_conllu
from treelens.treebank.encoding import read_lines
from treelens.treebank.reader import read_treebank
from treelens.treebank.sentence import Sentence
from treelens.treebank.writer import format_sentences, write_conllu

FIRST = """# sent_id = a
# text = Zoë said, "no
1\tZoë\t_\tPROPN\t_\t_\t2\tnsubj\t_\t_
2\tsaid\t_\tVERB\t_\t_\t0\troot\t_\t_
3\t,\t_\tPUNCT\t_\t_\t2\tpunct\t_\t_
4\t"\t_\tPUNCT\t_\t_\t2\tpunct\t_\t_
5\tno\t_\tINTJ\t_\t_\t2\tobj\t_\t_

"""
SECOND = "# sent_id = b\n1\t10 000\t_\tNUM\t_\t_\t0\troot\t_\t_\n\n"
CLEAN = FIRST + SECOND


def lines_of(data):
    with TemporaryDirectory() as folder, chdir(folder):
        Path("f").write_bytes(data)
        return read_lines("f")


def parse(data, need_trees=True):
    data = data.encode() if isinstance(data, str) else data
    return parse_conllu(lines_of(data), "f", need_trees=need_trees)


def from_spreadsheet(separator, **options):
    text = io.StringIO()
    rows = [(line.split("\t") + [""] * 10)[:10] for line in CLEAN.split("\n")]
    csv.writer(text, delimiter=separator, **options).writerows(rows)
    return text.getvalue()


SAME_AS_CLEAN = {
    **{
        f"{e} with a mark": f"\ufeff{CLEAN}".encode(e)
        for e in ("utf-8", "utf-16-le", "utf-16-be", "utf-32-le")
    },
    **{f"bare {encoding}": CLEAN.encode(encoding) for encoding in ("utf-16-le", "utf-16-be")},
    **{f"line end {end!r}": CLEAN.replace("\n", end) for end in ("\r\n", "\r", "\r\r\n")},
    "gzip": gzip.compress(CLEAN.encode()),
    "bzip2": bz2.compress(CLEAN.encode()),
    "joined gzip": gzip.compress(FIRST.encode()) + gzip.compress(SECOND.encode()),
    "joined with marks": f"\ufeff{FIRST}\ufeff{SECOND}",
    "no final line end": CLEAN.rstrip(),
    "stray blank lines": "\n \n" + CLEAN.replace("\n\n", "\n\t\n\n \n"),
    "blank after a comment": CLEAN.replace("= b\n", "= b\n\n"),
    "trailing spaces": CLEAN.replace("\n", " \n"),
    "spaces for tabs": CLEAN.replace("\t", "    "),
    "label case": CLEAN.replace("root", "ROOT").replace("nsubj", "Nsubj"),
    "spreadsheet": from_spreadsheet("\t"),
    "spreadsheet, all quoted": from_spreadsheet("\t", quoting=csv.QUOTE_ALL),
    "csv": from_spreadsheet(","),
    "csv with semicolons": from_spreadsheet(";"),
    "header row": "ID\tFORM\tLEMMA\tUPOS\tXPOS\tFEATS\tHEAD\tDEPREL\tDEPS\tMISC\n" + CLEAN,
}


@pytest.mark.parametrize("name", SAME_AS_CLEAN)
def test_an_ordinary_file_reads_as_the_clean_one(name):
    assert "".join(format_sentences(parse(SAME_AS_CLEAN[name]))) == CLEAN


def row(number, form="w", head=0):
    return f"{number}\t{form}\t_\t_\t_\t_\t{head}\tdep\t_\t_\n"


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        (row(1) + row(2, head=3) + row(3, head=2), 2, "cycle"),
        (row(1) + row(2), 2, "multiple roots"),
        (row(1, head=1), 1, "no root"),
        (row(1) + row(2, head=-1), 2, "HEAD '-1'"),
        (row(1) + row(2, head=3), 2, "out of range"),
        (row(1) + row(2, head=""), 2, "HEAD is empty"),
        (row(1) + row(2, head="²"), 2, "not 0 or a word's ID"),
        (row(1, head="_"), 1, "no heads"),
        (row(1) + row(1), 2, "blank line between two sentences"),
        (row(2), 1, "expected 1"),
        (row("x"), 1, "not a number"),
        (row("02-Jan") + row(1), 1, "spreadsheet"),
        (row("1-3") + row(1) + row(2, head=1), 1, "past the last word"),
        (row("2-1") + row(1), 1, "must end after"),
        (row(1) + row("2.1"), 2, "empty node"),
        (row(1, form=""), 1, "FORM is empty"),
        ("# c\n" + row(1).replace("\t_", "", 1), 2, "9 columns"),
        (("# c\n" + row(1, "é")).encode("latin-1"), 2, "iconv"),
    ],
)
def test_a_fault_gets_its_line_and_cause(text, line, cause):
    with pytest.raises(InputError, match=f"f:{line}: .*{cause}"):
        parse(text)


def test_every_fault_is_listed():
    with pytest.raises(InputError) as caught:
        parse(row(1, head=5) + "\n" + row(1) + "\n" + row(1) + row(2) + "\nrubbish\n")
    assert [fault.line for fault in caught.value.faults] == [1, 6, 8]


@pytest.mark.parametrize("text", ["", "\ufeff", "\n \n", "# only a comment\n"])
def test_an_empty_file_is_said_to_be_empty(text):
    with pytest.raises(TreelensError, match="is empty"):
        parse(text)


@pytest.mark.parametrize("form", ["#", "_", "1  2", "e\u0301", '"hi"', "a\u2028b", "\xa0", "\xad"])
def test_a_form_is_kept_whole(form):
    assert parse(row(1, form))[0].words == [form]


def test_rows_and_columns_that_we_do_not_predict_are_kept():
    text = (
        "# newdoc\n" + row("1-2", "du", "_") + row(1) + row("1.1", "x", "_") + row(2, head=1) + "\n"
    )
    (read,) = parse(text)
    assert len(read) == 2
    changed = "".join(format_sentences([read.with_tree([2, 0], ["dep", "dep"])]))
    assert changed == text.replace(row(1), row(1, head=2)).replace(row(2, head=1), row(2))


def test_conllu_plus_keeps_its_own_columns():
    (read,) = parse("# global.columns = FORM ID HEAD MY:TAG\nHi\t1\t0\tx\n")
    assert (read.words, read.heads, read.column(10)) == (["Hi"], [0], ["x"])
    assert parse("".join(format_sentences([read]))) == [read]


def test_the_conllu_library_reads_the_sample_as_we_do():
    path = SAMPLE / "de-selection.conllu"
    theirs = conllu.parse(path.read_text(encoding="utf-8"))
    assert [[(t["form"], t["head"]) for t in s] for s in theirs] == [
        list(zip(s.words, s.heads, strict=True)) for s in read_treebank(path)
    ]


FORMS = st.text(st.characters(codec="utf-8", exclude_characters="\t\r\n\0"), min_size=1, max_size=5)


@given(st.data(), st.lists(FORMS.filter(lambda w: w == w.strip(" ")), min_size=1, max_size=6))
def test_read_after_write_is_the_identity(data, words):
    written = [Sentence.from_words(words, ["# a = b"]).with_tree(data.draw(trees(len(words))))]
    assert parse("".join(format_sentences(written))) == written


def test_fuzzing_ends_in_trees_or_our_own_errors():
    generator = random.Random(0)
    seeds = [v.encode() if isinstance(v, str) else v for v in (CLEAN, *SAME_AS_CLEAN.values())]
    bits = [
        b"",
        b"\t",
        b"\n",
        b"\r",
        b'"',
        b"-",
        b".",
        b"#",
        b"0",
        b"9" * 5000,
        b"\xff",
        b"\0",
        "²".encode(),
    ]
    outcomes = set()
    for _ in range(4000):
        data = bytearray(generator.choice(seeds))
        for _ in range(generator.randint(1, 3)):
            start = generator.randrange(len(data))
            data[start : start + generator.randint(0, 3)] = generator.choice(bits)
        try:
            read = parse(bytes(data))
        except TreelensError:
            outcomes.add("refused")
        else:
            assert all(is_tree(s.heads) for s in read)
            outcomes.add("read")
    assert outcomes == {"read", "refused"}


def test_a_broken_treebank_is_not_taken_for_prose(tmp_path):
    (tmp_path / "data.txt").write_text("1\tHi\t_\t_\t0\n")
    with pytest.raises(InputError, match="5 columns"):
        read_input(tmp_path / "data.txt")


def test_a_failed_write_leaves_the_old_file(tmp_path):
    def failing():
        yield from parse(CLEAN)
        raise RuntimeError

    path = tmp_path / "a é.conllu"
    path.write_text("old")
    with pytest.raises(RuntimeError):
        write_conllu(path, failing())
    assert [(p, p.read_text()) for p in tmp_path.iterdir()] == [(path, "old")]


@pytest.mark.parametrize("text", ["$$$ ^^^ ~~~ \x1b[0m", "# coding: latin-1 é", "+/v8 😀"])
def test_odd_utf8_is_read_as_it_is(text):
    assert lines_of(text.encode()) == [text]
