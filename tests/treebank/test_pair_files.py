import csv
import io
import json

import pandas as pd
import pytest

from treelens.errors import TreelensError
from treelens.grammar.pair_files import read_pairs
from treelens.grammar.sources import by_paradigm, read_sources
from treelens.options.grammar import PairFormat

PAIRS = [("We saw the cat .", "We saw a cats ."), ('"Hi," Zoë says; yes.', '"Hi," Zoë say; yes.')]


def table_of(separator, names=("Sentence_Good ", "sentence_bad"), **options):
    text = io.StringIO()
    rows = [["PID", *names], *(["p", *pair] for pair in PAIRS), [""] * 3]
    csv.writer(text, delimiter=separator, **options).writerows(rows)
    return text.getvalue()


def json_lines(good="sentence_good", bad="sentence_bad"):
    return "".join(json.dumps({good: a, bad: b}) + "\n" for a, b in PAIRS)


def sentences(pairs):
    return [pair[:2] for pair in pairs]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize(
    "text",
    [
        *(json_lines(), json_lines("good_sentence", "bad_sentence")),
        json.dumps([json.loads(line) for line in json_lines().splitlines()], indent=2),
        *map(table_of, ",;\t"),
        "sep=;\nMy pairs\n" + table_of(";"),
        table_of("\t", quotechar=None, quoting=csv.QUOTE_NONE),
        table_of(",", ("source_sentence", "target_sentence")),
        table_of("\t", ("sen", "wrong_sen")),
        "".join(f"True\t{good}\nFalse\t{bad}\n" for good, bad in PAIRS),
    ],
    ids=range(11),
)
def test_pairs_as_people_publish_and_save_them(tmp_path, text, encoding):
    (tmp_path / "pairs").write_bytes(text.encode(encoding))
    assert sentences(read_pairs(tmp_path / "pairs")) == PAIRS


def test_a_layout_or_named_columns_say_which_is_good(tmp_path):
    (tmp_path / "lines").write_text("".join(f"{bad}\n{good}\n" for good, bad in PAIRS))
    assert sentences(read_pairs(tmp_path / "lines", PairFormat(layout="bad-first"))) == PAIRS
    (tmp_path / "table").write_text(table_of(",", ("a", "b")))
    assert sentences(read_pairs(tmp_path / "table", PairFormat("b", "a"))) == [
        p[::-1] for p in PAIRS
    ]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("sentence_good,sentence_bad\nYes, he is.,Yes, he are.", "pairs:2: too many columns"),
        ("good,bad\na,b", "one column each of sentence_good and sentence_bad, and has: good, bad"),
        ("source_sentence,target_sentence\na,b", "has: source_sentence"),
        (json_lines("a", "b"), "has: a, b"),
        ("he is\nhe are\n", "say which comes first"),
        ("True\the is\nTrue\tit is\nFalse\tit are", "pairs:1: no False line"),
        ("True\the is\tchecked\nFalse\the are", "pairs:1: the line has more than a mark"),
        (json_lines() + '{"sentence_good": "a"}', "pairs:3: sentence_bad is missing"),
        (json_lines()[:-9], "pairs:2: the line is not"),
        ("", "is empty"),
    ],
)
def test_bad_pairs_are_refused_with_their_line(tmp_path, text, message):
    (tmp_path / "pairs").write_text(text)
    with pytest.raises(TreelensError, match=message):
        read_pairs(tmp_path / "pairs")


def test_a_folder_gives_a_paradigm_for_each_file_or_uid(tmp_path):
    for name, text in {
        "a.jsonl": json_lines(),
        "b.csv": table_of(","),
        "c.tsv": table_of("\t"),
        "README.txt": "hi",
    }.items():
        (tmp_path / name).write_text(text)
    assert list(by_paradigm(read_sources(tmp_path, PairFormat()))) == ["a", "b/p", "c/p"]


def test_records_and_frames_are_read_by_their_names():
    records = [{"sentence_bad": bad, "sentence_good": good} for good, bad in PAIRS]
    for given in (records, pd.DataFrame(records)):
        assert sentences(read_sources(given, PairFormat())["given"]) == PAIRS
    with pytest.raises(TreelensError, match="a good sentence and then a bad one"):
        read_sources([{"a", "b"}], PairFormat())
