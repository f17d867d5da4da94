import pytest
from hypothesis import given
from hypothesis import strategies as st

from treelens.errors import InputError
from treelens.text.plain_text import split_words
from treelens.text.reader import read_input


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("The old dog chased a cat.", "The|old|dog|chased|a|cat|."),
        ('"Stop," she said (twice)...', '"|Stop|,|"|she|said|(|twice|)|...'),
        ("A two-week trip costs $1,200.50!", "A|two-week|trip|costs|$|1,200.50|!"),
        ("10\u00a0000 people", "10\u00a0000|people"),
        ("I don't know Ann's O'Brien", "I|do|n't|know|Ann|'s|O'Brien"),
        ("L'homme qu'il voit", "L'|homme|qu'|il|voit"),
        ("Dr. Li of the U.S. wrote to a@b.org.", "Dr.|Li|of|the|U.S.|wrote|to|a@b.org|."),
        ("See https://example.org/a?b=1.", "See|https://example.org/a?b=1|."),
        ("नमस्ते दुनिया।", "नमस्ते|दुनिया|।"),
        ("a \xad b", "a|\xad|b"),
    ],
)
def test_punctuation_is_split_off(text, words):
    assert split_words(text).words == words.split("|")


@given(st.text(st.characters(codec="utf-8"), min_size=1).filter(str.strip), st.booleans())
def test_no_character_is_lost(text, tokenized):
    words = split_words(text, tokenized=tokenized).words
    assert "".join("".join(words).split()) == "".join(text.split())


def test_marks_line_ends_and_empty_lines(tmp_path):
    path = tmp_path / "my tëxt.txt"
    path.write_bytes("\ufeffHi there.\r\n\r\n# 1 fan.\r".encode("utf-16-le"))
    assert [s.words for s in read_input(path)] == [["Hi", "there", "."], ["#", "1", "fan", "."]]
    assert read_input(path, tokenized=True)[0].words == ["Hi", "there."]


def test_an_overlong_sentence_is_refused_with_its_line(tmp_path):
    (tmp_path / "long.txt").write_text("Fine.\n" + "word " * 1001)
    with pytest.raises(InputError, match=r"long\.txt:2: .*1,001 words"):
        read_input(tmp_path / "long.txt")


def test_unsegmented_japanese_draws_a_warning(tmp_path, caplog):
    (tmp_path / "ja.txt").write_text("犬 が 猫 を 見 た 。\n犬が猫を見た。", encoding="utf-8")
    read_input(tmp_path / "ja.txt")
    assert "ja.txt:2 looks unsegmented" in caplog.text
