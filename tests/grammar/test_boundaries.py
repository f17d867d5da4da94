import pytest

from treelens.grammar.boundaries import count_words


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("The dog isn't here.", 4),
        ("犬が走る。", 5),
        ("BERTは 2018年", 4),
        ("개가 뛴다.", 2),
        ("", 0),
    ],
)
def test_each_character_of_a_script_without_spaces_counts_as_a_word(text, words):
    assert count_words(text) == words
