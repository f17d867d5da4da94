"""Words in text of any language, by Unicode's rules and a few general ones."""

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
    | \b \d+ : \p{Ll}{1,3} \b                                  # 21:a
    | (?<!\w) \p{L}{1,3}[aeiou]'(?=\ \p{L})                    # sta' zitto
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


class Token(NamedTuple):
    """A stretch of the text. `words` is what it stands for, if it is a multi-word token."""

    start: int
    stop: int
    words: tuple[str, ...] = ()


def general_cuts(text: str) -> set[int]:
    """The positions in tidy text at which a word starts or ends."""
    text = plain(text)
    cuts = {match.start() for match in _BOUNDARY.finditer(text)} | {0, len(text)}
    # After an opening quotation mark, an apostrophe at a word's end may close it.
    opening = regex.search(r"(?<!\w)'\w", text)
    for pattern in (_WHOLE, _CLITIC, ADDRESS):
        for match in pattern.finditer(text):
            if (
                pattern is _WHOLE
                and match[0][-1] == "'"
                and opening
                and opening.start() < match.end()
            ):
                continue
            cuts.difference_update(range(match.start() + 1, match.end()))
            cuts.update(match.span() if pattern is not _WHOLE else ())
    return cuts | {edge for match in regex.finditer(" ", text) for edge in match.span()}


def tokens_between(text: str, cuts: set[int]) -> list[Token]:
    edges = sorted(cuts)
    return [Token(start, stop) for start, stop in pairwise(edges) if text[start:stop].strip()]


def general_tokens(text: str) -> list[Token]:
    return tokens_between(text, general_cuts(text))
