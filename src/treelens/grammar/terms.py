"""Which probabilities make up the score of a sentence, or of each side of a minimal pair."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

import regex

from treelens.conventions import Ids
from treelens.errors import TreelensError
from treelens.grammar.minimal_pairs import MinimalPair, Span

if TYPE_CHECKING:
    from treelens.models.model import Model


# Why a pair is left out. Each follows a count and the word "where".
TOO_LONG = "a sentence is longer than the model's window"
SAME_PIECES = "the model reads both sentences as the same pieces"
NOT_ONE_PIECE = "the sentences do not differ in exactly one piece"
NO_COUNTERPART = "one sentence has no word where the other differs"
DECIDED_LATER = "a causal model cannot see the later words that decide the pair"

# Two characters of one word. In a script without spaces, any piece may end a word.
_INSIDE_A_WORD = regex.compile(
    r"[[\p{L}\p{M}\p{N}]--[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}]]{2}", regex.VERSION1
)


class Term(NamedTuple):
    """The log-probability that the model gives `piece` at `position` of the input `ids`."""

    ids: Ids
    position: int
    piece: int


class Encoded(NamedTuple):
    """
    word_ends: for the place of each piece of the text, the place after its word
    spans: for the same places, the piece's characters; empty if the tokenizer cannot say
    """

    text: str
    ids: Ids
    word_ends: dict[int, int]
    spans: dict[int, Span]


class PairPlan(NamedTuple):
    """`is_nested`: one form's pieces begin the other's, so a causal model prefers the shorter."""

    good: list[Term]
    bad: list[Term]
    pieces: int
    unknown: int
    forms: tuple[range, range]
    is_nested: bool = False
    causes: tuple[range, range] | None = None

    @property
    def is_tie(self) -> bool:
        return self.good == self.bad


def encode(model: "Model", text: str) -> Encoded:
    tokenizer = model.tokenizer.wrapped
    if not (tokenizer.is_fast or model.info.causal):
        raise _no_words(model)
    found = tokenizer(
        text,
        split_special_tokens=True,
        return_special_tokens_mask=True,
        return_offsets_mapping=tokenizer.is_fast,
        verbose=False,
    )
    places = [n for n, special in enumerate(found["special_tokens_mask"]) if not special]
    offsets = [found["offset_mapping"][n] for n in places] if tokenizer.is_fast else []
    if model.info.causal:
        ids = (*model.tokenizer.prefix, *(found["input_ids"][n] for n in places))
        ends = {n: n + 1 for n in range(len(model.tokenizer.prefix), len(ids))}
    else:
        ids, words = tuple(found["input_ids"]), found.word_ids()
        last = {words[n]: n + 1 for n in places}
        ends = {n: last[words[n]] for n in places}
    return Encoded(text, ids, ends, dict(zip(ends, offsets, strict=False)))


def _no_words(model: "Model") -> TreelensError:
    return TreelensError(f"the tokenizer of {model.info.name} cannot say which pieces form a word")


def terms_of(
    model: "Model", sentence: Encoded, pll: str, places: range | None = None
) -> dict[int, Term]:
    """For each piece among `places`, or in the text. Without a start token, the first has none.

    Under the pseudo-log-likelihood `word`, a masked model has each piece masked with the later
    pieces of its word (Kauf and Ivanova 2023); under `original`, alone (Salazar et al. 2020).
    """
    ids = sentence.ids
    places = range(len(ids)) if places is None else places
    scored = [n for n in places if n in sentence.word_ends]
    if model.info.causal:
        seen = ids[: places.stop - 1]
        return {n: Term(seen, n - 1, ids[n]) for n in scored if n > 0}
    mask, terms = model.tokenizer.wrapped.mask_token_id, {}
    for n in scored:
        end = min(sentence.word_ends[n], places.stop) if pll == "word" else n + 1
        terms[n] = Term((*ids[:n], *[mask] * (end - n), *ids[end:]), n, ids[n])
    return terms


def plan_pair(model: "Model", pair: MinimalPair, scoring: str, pll: str = "word") -> PairPlan | str:
    """The plan, or why the pair cannot be scored in this way."""
    sides = good, bad = encode(model, pair.good), encode(model, pair.bad)
    if max(len(good.ids), len(bad.ids)) > model.tokenizer.window:
        return TOO_LONG
    places = [range(len(side.ids)) for side in sides]
    is_nested = False
    if scoring != "sentence":
        if model.info.causal and is_decided_later(pair):
            return DECIDED_LATER
        found = _differing_places(model, good, bad, scoring)
        if isinstance(found, str):
            return found
        places = found
        if model.info.causal and places[0].start == len(model.tokenizer.prefix):
            return DECIDED_LATER  # the difference comes first, so all that decides it comes later
        forms = (side.ids[part.start : part.stop] for side, part in zip(sides, places, strict=True))
        is_nested = model.info.causal and all(a == b for a, b in zip(*forms, strict=False))
    good_terms, bad_terms = (
        list(terms_of(model, side, pll, part).values())
        for side, part in zip(sides, places, strict=True)
    )
    pieces = [side.ids[n] for side in sides for n in side.word_ends]
    unknown = sum(piece == model.tokenizer.unknown for piece in pieces)
    return PairPlan(good_terms, bad_terms, len(pieces), unknown, (places[0], places[1]), is_nested)


def is_decided_later(pair: MinimalPair) -> bool | None:
    """Whether words after the difference decide the pair. None if its file does not say."""
    controller, target = pair.span("controller"), pair.span("target")
    if controller and target:
        return controller > target
    marks = {"true": False, "1": False, "false": True, "0": True}
    return marks.get(pair.text("one_prefix_method").lower())


def _differing_places(
    model: "Model", good: Encoded, bad: Encoded, scoring: str
) -> list[range] | str:
    if good.ids == bad.ids:
        return SAME_PIECES
    start = _shared_length(good.ids, bad.ids)
    after = _shared_length(good.ids[start:][::-1], bad.ids[start:][::-1])
    if scoring == "slot":
        is_one_piece = len(good.ids) == len(bad.ids) == start + 1 + after
        return [range(start, start + 1)] * 2 if is_one_piece else NOT_ONE_PIECE
    if not model.tokenizer.wrapped.is_fast:
        raise _no_words(model)
    while any(_continues_a_word(side, start) for side in (good, bad)):
        start -= 1
    while any(_continues_a_word(side, len(side.ids) - after) for side in (good, bad)):
        after -= 1
    places = [range(start, len(side.ids) - after) for side in (good, bad)]
    return places if all(places) else NO_COUNTERPART


def _shared_length(first: Ids, second: Ids) -> int:
    differing = (n for n, (a, b) in enumerate(zip(first, second, strict=False)) if a != b)
    return next(differing, min(len(first), len(second)))


def _continues_a_word(sentence: Encoded, place: int) -> bool:
    if place not in sentence.spans or place - 1 not in sentence.spans:
        return False
    end, start = sentence.spans[place - 1][1], sentence.spans[place][0]
    # Two pieces may each hold some bytes of one character.
    return start < end or bool(_INSIDE_A_WORD.fullmatch(sentence.text[end - 1 : end + 1]))


Planned = Sequence[tuple[MinimalPair, PairPlan]]
