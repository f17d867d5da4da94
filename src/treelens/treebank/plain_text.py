"""Plain text: one sentence on each line."""

import logging

import regex

from treelens.errors import Fault, InputError, TreelensError
from treelens.treebank.conllu_reader import too_long
from treelens.treebank.sentence import Sentence

log = logging.getLogger(__name__)

_WORD = regex.compile(
    r"""
      (?:https?://|www\.)\S*[\w/]
    | \w[\w.+-]{0,63}@\w[\w-]*(?:\.\w+)+
    | (?:\p{L}\.){2,} | \b(?:Mrs?|Ms|Dr|Prof)\.
    | (?i: \b(?:[cdjlmnst]|qu)['’](?=[aeiouyhàâéèêîôœ]) )              # French elision
    | (?i: \p{L}+(?=n['’]t\b) | n['’]t\b | (?<=\w)['’](?:s|re|ve|ll|d|m)\b )  # English clitics
    | [\w\p{Cf}]+ (?: (?: -|['’](?!(?i:s|re|ve|ll|d|m)\b) ) [\w\p{Cf}]+
                    | (?<=\d)[.,:\u00a0\u2009\u202f]\d\w* )*
    | \.{2,} | -{2,}
    | (?=\S)\X
    """,
    regex.VERBOSE,
)
# A no-break space holds a word together.
_GIVEN_WORD = regex.compile(r"\S+(?:[\u00a0\u202f]\S+)*")
_UNSEGMENTED = regex.compile(
    r"[\p{Han}\p{Hiragana}\p{Thai}]{12,}|\p{Han}\p{Hiragana}+\p{Han}+\p{Hiragana}+\p{Han}"
)


def split_words(text: str, *, tokenized: bool = False) -> Sentence:
    """One sentence, with punctuation split off unless it is `tokenized` already."""
    text = " ".join(regex.split(r"[\t\r\n]+", text.strip()))
    matches = list((_GIVEN_WORD if tokenized else _WORD).finditer(text))
    sentence = Sentence.from_words([match[0] for match in matches], [f"# text = {text}"])
    starts = {match.start() for match in matches}
    return sentence.with_misc("SpaceAfter", ["No" if m.end() in starts else None for m in matches])


def warn_if_unsegmented(text: str, where: str) -> bool:
    found = _UNSEGMENTED.search(text) is not None
    if found:
        log.warning(
            "%s looks unsegmented: Japanese, Chinese and Thai need spaces between words", where
        )
    return found


def parse_plain_text(
    lines: list[str], source: str, *, tokenized: bool, max_words: int | None = None
) -> list[Sentence]:
    sentences: list[Sentence] = []
    faults = []
    warned = False
    for number, line in enumerate(lines, 1):
        if not line.strip():
            continue
        warned = warned or warn_if_unsegmented(line, f"{source}:{number}")
        sentence = split_words(line, tokenized=tokenized)
        if max_words and len(sentence) > max_words:
            faults.append(Fault(number, too_long(len(sentence), max_words)))
        sentences.append(
            Sentence(sentence.rows, (f"# sent_id = {len(sentences) + 1}", *sentence.comments))
        )
    if faults:
        raise InputError(source, faults)
    if not sentences:
        raise TreelensError(f"{source} is empty: it holds no sentence")
    return sentences
