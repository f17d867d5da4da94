"""Words and sentences in text of any language, by Unicode's rules and a few general ones."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import regex

from treelens.text.characters import plain

# What no tokenizer may cut.
ADDRESS = regex.compile(
    r"(?<!\w)(?:(?:https?://|www\.)\S*[\w/]|\w[\w.+-]{0,63}@\w[\w-]*(?:\.\w+)+)"
)
# What Unicode's word boundaries would cut, and UD's treebanks keep whole.
_WHOLE = regex.compile(
    r"""
      (?<!\S) (?: [@\#]\w+ | \.\d+ | [:;]-?[()DP](?!\S) )     # mentions, .5, emoticons
    | \b (?: (?:\p{L}\.){2,} | [B-DF-HJ-NP-TV-Z][b-df-hj-np-tv-xz]{1,2}\.(?=\ ) )  # U.S., Dr.
    | \b \w+ (?: -\w+ | (?<=\d)[:\u00a0\u2009\u202f]\d+ )+    # two-week, 10:30
    | \.{2,} | -{2,}
    """,
    regex.VERBOSE,
)
# An elided word before a vowel, and the clitics that only English has.
_CLITIC = regex.compile(
    r"\b(?:\p{Lu}u?|\p{Ll}+)(?<=(?i:[^aeiouy\W]|qu))'(?=(?i:[aeiouhàâéèêîôœ]))"
    r"|(?i:(?<=\w)(?:n't|'s|'re|'ve|'ll|'d|(?<=\bI)'m)\b)"
)
_BOUNDARY = regex.compile(r"\b", regex.WORD | regex.V1)
_TERMINAL = regex.compile(r"[\p{Sentence_Terminal}…]+")
_CLOSING = regex.compile(r"[\p{Pe}\p{Pf}\p{Pi}\"']+")


class Token(NamedTuple):
    """A stretch of the text. `words` is what it stands for, if it is a multi-word token."""

    start: int
    stop: int
    words: tuple[str, ...] = ()


def general_cuts(text: str) -> set[int]:
    """The positions in tidy text at which a word starts or ends."""
    text = plain(text)
    cuts = {found.start() for found in _BOUNDARY.finditer(text)} | {0, len(text)}
    for pattern in (_WHOLE, _CLITIC, ADDRESS):
        for found in pattern.finditer(text):
            cuts.difference_update(range(found.start() + 1, found.end()))
            cuts.update(found.span() if pattern is not _WHOLE else ())
    return cuts | {edge for found in regex.finditer(" ", text) for edge in found.span()}


def tokens_between(text: str, cuts: set[int]) -> list[Token]:
    edges = sorted(cuts)
    return [Token(start, stop) for start, stop in pairwise(edges) if text[start:stop].strip()]


def general_tokens(text: str) -> list[Token]:
    return tokens_between(text, general_cuts(text))


def sentence_starts(text: str, tokens: Sequence[Token]) -> list[int]:
    """The tokens that begin a sentence. An abbreviation's stop is in its token, and ends none."""
    forms = [plain(text[start:stop]) for start, stop, _ in tokens]
    starts, may_end = [0], False
    for number, form in enumerate(forms):
        is_attached = number > 0 and tokens[number - 1].stop == tokens[number].start
        closes = _CLOSING.fullmatch(form) and (
            is_attached or (form == "»" and "«" in forms[starts[-1] : number])
        )
        if _TERMINAL.fullmatch(form):
            may_end = not _is_abbreviated(forms, number, is_attached)
        elif may_end and not closes:
            is_spaced = not is_attached or not text[tokens[number - 1].start].isascii()
            if is_spaced and not form[0].islower() and form not in (",", ";", ":", "、"):
                starts.append(number)
            may_end = False
    return starts


def _is_abbreviated(forms: Sequence[str], stop: int, is_attached: bool) -> bool:
    """After an initial."""
    before = forms[stop - 1] if stop and is_attached and forms[stop] == "." else ""
    return len(before) == 1 and before.isupper()
