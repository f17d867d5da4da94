"""Where the sentences of running text are. sentencex knows each language's abbreviations."""

from collections.abc import Iterator

import regex

from treelens.text.characters import plain
from treelens.text.tokenizer import Tokenizer

# sentencex keeps all that stands between two quotation marks together, however many sentences.
# It would also pair two closing marks, or the apostrophes of two words, so it is shown none.
_QUOTES = regex.compile(r"[\p{Quotation_Mark}`]+")
# What closes a quotation or a bracket belongs to the sentence before.
_CLOSING = regex.compile(r"[\p{Quotation_Mark}\p{Pe}--\p{Ps}]*(?: »(?!\S))?", regex.V1)
# No sentence starts with these. After a bracket, hiragana is to Japanese what lower case is to us.
# A stop with no space after it is inside a word, as in `R.E.M.`, `J.-C.` or `www.Example.org`.
# Korean spaces its sentences, so what follows a mark at once is a quotation's suffix.
_GOES_ON = regex.compile(
    r" ?[\p{Ll},;:、]|(?<=\p{Pe})\p{Hiragana}|(?<=\w\.)[\p{Lu}\p{Pd}]|\p{Hangul}"
)
# Marks that end no abbreviation, whatever sentencex takes them for.
_PLAIN_END = regex.compile(
    r"(?<=(?:\p{L}\p{Ll}{4}|\p{Hangul}|\W)\.|[!?…])(?=[\p{Quotation_Mark}\p{Pe}]* )"
)
_INNER_APOSTROPHE = regex.compile(r"(?<=\w)'(?=\w)")
_ORDINAL = regex.compile(r"(?<=(?<![\d.,:])\d{1,3}\.)")
_WINDOW, _CONTEXT = 20_000, 30


def sentence_texts(
    text: str, language: str | None, tokenizer: Tokenizer | None, only_at_spaces: bool = False
) -> Iterator[str]:
    """The sentences of a tidy paragraph, which is read in windows, since it may be a whole book."""
    start, size = 0, _WINDOW
    while start < len(text):
        window = text[start : start + size]
        candidates = _ends(window, language or "und", tokenizer)
        ends = [end for end in candidates if window[end] == " " or not only_at_spaces]
        if start + size >= len(text):
            ends.append(len(window))
        elif len(ends) < 2:
            size *= 2
            continue
        else:
            del ends[-1]  # the window may have cut off what would deny it
        edges = zip([0, *ends], ends, strict=False)
        yield from filter(None, (window[first:stop].strip() for first, stop in edges))
        start, size = start + ends[-1], _WINDOW


def _ends(text: str, language: str, tokenizer: Tokenizer | None) -> Iterator[int]:
    import sentencex  # jobs that only read treebanks need not have it

    unquoted = _QUOTES.sub(
        lambda quote: " " * len(quote[0]), _INNER_APOSTROPHE.sub("x", plain(text))
    )
    boundaries = sentencex.get_sentence_boundaries(language, unquoted)
    stops = {sentence["start_index"] + len(sentence["text"].rstrip()) for sentence in boundaries}
    stops.update(match.end() for match in _PLAIN_END.finditer(text))
    last = 0
    for stop in sorted(stops):
        end = _CLOSING.match(text, stop).end()  # type: ignore[union-attr]
        # A list's number is no sentence.
        has_letter = any(map(str.isalpha, text[last:end]))
        goes_on = _GOES_ON.match(text, end) or (tokenizer and _is_ordinal(text, end, tokenizer))
        if has_letter and end < len(text) and not goes_on:
            yield (last := end)


def _is_ordinal(text: str, end: int, tokenizer: Tokenizer) -> bool:
    """Whether the treebank would keep this stop with the number before it, as in `18. Mai`."""
    if not _ORDINAL.match(text, end):
        return False
    before = text[max(0, end - _CONTEXT) : end].lstrip()
    tokens = tokenizer.tokens(before + text[end : end + _CONTEXT].rstrip())
    return all(token.start != len(before) - 1 for token in tokens)
