import tracemalloc
from dataclasses import replace

import pytest
import regex
from hypothesis import given, settings
from hypothesis import strategies as st
from udtools.validator import Validator

import treelens
from helpers import SELECTION, call
from treelens.errors import InputError, TreelensError
from treelens.text.plain_text import Splitter
from treelens.text.reader import read_input
from treelens.text.training import train_tokenizer
from treelens.treebank.conllu_reader import parse_conllu
from treelens.treebank.sentence import Sentence
from treelens.treebank.writer import format_sentences


def made_up(number):
    """A language that writes `zu dem` as one token, joins `ge` to its verb, and spaces one word."""
    noun, verb = (
        f"{'bcdfghklmn'[n % 10]}{'aeiou'[n % 5]}{'rst'[n % 3]}" for n in (number, 7 * number + 1)
    )
    words = Sentence.from_words(["Ho Chi", verb, "ge", "zu", "dem", noun, "."]).rows
    rows = (*words[:3], "4-5\tzum" + "\t_" * 8, *words[3:])
    return Sentence(rows, (f"# text = Ho Chi {verb}ge zum {noun}.",))


TRAINED = Splitter(train_tokenizer([made_up(number) for number in range(60)]))


def split_words(text, tokenized=False):
    return Splitter(tokenized=tokenized).sentence(text)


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
        ("a \xad b\u200e", "a|b"),
        ("Write to @oak on example.net ;)", "Write|to|@oak|on|example.net|;)"),
        ("Under .25 in USA:n tiimi at 10:30", "Under|.25|in|USA:n|tiimi|at|10:30"),
        ("sta' zitto", "sta'|zitto"),
        ("den 21:a maj", "den|21:a|maj"),
        ("dell'anno, Ayşe'm Mehmet'in", "dell'|anno|,|Ayşe'm|Mehmet'in"),
    ],
)
def test_punctuation_is_split_off(text, words):
    assert split_words(text).words == words.split("|")


ODD = st.sampled_from([*"’‘ʼ‐‑\u00a0\u2028\u2029\x85\x1c\u200b\u200d\u0301\t\n #.", "ge ", "www.a"])
TEXT = st.lists(ODD | st.characters(codec="utf-8", exclude_characters="\0")).map(
    lambda parts: "a" + "".join(parts)
)


def visible(text):
    return regex.sub(r"[\s\p{Cc}\p{Cf}]", "", text)


@settings(max_examples=300)
@given(TEXT, st.sampled_from([Splitter(), Splitter(tokenized=True), TRAINED]), st.booleans())
def test_no_character_is_lost_or_invented_or_breaks_the_format(text, splitter, paragraphs):
    sentences = replace(splitter, paragraphs=paragraphs).read(text.split("\n"), "f")
    written = "".join(format_sentences(sentences))
    assert parse_conllu(written.splitlines(), "f", need_trees=False) == sentences
    assert visible("".join(word for tree in sentences for word in tree.words)) == visible(text)
    assert visible(
        "".join(tree.comments[-1].removeprefix("# text = ") for tree in sentences)
    ) == visible(text)


@pytest.mark.parametrize("splitter", [Splitter(), TRAINED])
@pytest.mark.parametrize(
    ("twin", "others"),
    [("'", "’ʼ"), ("-", "‐‑"), (" ", "\u00a0\u2003\u3000"), ("\n", "\u2028\x85")],
)
def test_each_mark_acts_as_its_plain_twin(splitter, twin, others):
    def words(text):
        return [tree.words for tree in splitter.read(text.split("\n"), "f")]

    text = "Ann's two-week trip isn't\nl'été"
    for other in others:
        found = words(text.replace(twin, other))
        assert [[word.replace(other, twin) for word in forms] for forms in found] == words(text)


def test_a_trained_tokenizer_gives_its_treebanks_words():
    found = TRAINED.sentence("Ho Chi wozge Zum pex.")
    assert found.words == ["Ho Chi", "woz", "ge", "Zu", "dem", "pex", "."]
    assert found.rows[3].startswith("4-5\tZum\t")
    assert found.misc("SpaceAfter") == [None, "No", None, None, None, "No", None]
    with pytest.raises(TreelensError, match="needs 50 sentences"):
        train_tokenizer([Sentence.from_words(["no", "text"])] * 60)


def test_paragraphs_and_a_line_of_several_sentences(tiny, tmp_path, caplog):
    path, parser = tmp_path / "text", tmp_path / "p.json"
    path.write_text('Snow fell on\nJ. Smith. "Did it?" We\nleft.\n \nIt did. So\n')
    call(
        "select",
        SELECTION,
        "--model",
        tiny("bert"),
        "--method",
        "weighted",
        "--tokenizer",
        "-o",
        parser,
    )
    assert call("parse", path, "--parser", parser).count("# text") == 4
    assert caplog.text.count("several sentences") == 1
    call("parse", path, "--parser", parser, "--paragraphs", "-o", output := tmp_path / "out.conllu")
    trees = treelens.read(output)
    # The validator wants tags, which treelens does not predict.
    treelens.write(output, [tree.with_column(3, "X" * len(tree)) for tree in trees])
    assert Validator(lang="en", level=2).validate_files([str(output)]).passed()
    texts = ["Snow fell on J. Smith.", '"Did it?"', "We left.", "It did.", "So"]
    assert [tree.comment("text") for tree in trees] == texts
    assert ["# newpar" in tree.comments for tree in trees] == [True, False, False, True, False]
    assert treelens.load(parser).parse_all(path.read_text(), paragraphs=True) == trees
    call("parse", path, "--parser", parser, "--paragraphs", "--order", "confidence", "-o", output)
    by_confidence = sorted(trees, key=lambda tree: sum(tree.confidence) / len(tree))
    assert treelens.read(output) == by_confidence != trees


@pytest.mark.parametrize(
    ("preset", "sentences"),
    [
        (
            "en",
            ["The dam broke in 1884.[2][3]", "Prof. Ode saw Fig. 2.", "It went to NASA.", "Fine."],
        ),
        ("en", ['"It rains.', 'We stay."', "Nobody moved."]),
        (
            "de",
            ["Es kostet ca. 5 Euro bzw. 6 Dollar.", "Das war 1999.", "»Komm!«, rief er.", "»Ja.«"],
        ),
        ("de", ["Das Haus stammt aus dem 18. Jahrhundert.", "Es steht leer."]),
        ("en", ["It is on www.Example.org now.", "Look."]),
        ("fr", ["Le groupe R.E.M. joue ce soir.", "Le mur date de 300 av. J.-C., dit-on."]),
        ("ja", ["「雨だ。」と父が叫んだ。", "皆が走った。"]),
    ],
)
def test_footnotes_abbreviations_years_and_quotations(preset, sentences):
    found = treelens.load(preset)._splitter(paragraphs=True).read([" ".join(sentences)], "f")
    assert [tree.comment("text") for tree in found] == sentences


def test_a_long_paragraph_takes_the_memory_of_its_sentences():
    text = " ".join(f"Then the wheel turned {number} times." for number in range(3000))
    tracemalloc.start()
    found = replace(TRAINED, paragraphs=True).read([text[: text.index("Then", 30_000)]], "f")
    kept, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < kept + 10**6 and len(found) > 800
    texts = [tree.comment("text") for tree in Splitter(paragraphs=True).read([text], "f")]
    assert " ".join(texts) == text and len(texts) == 3000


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
