"""What a causal model reads before the text, so that its first-token sink is no word."""

from contextlib import suppress
from typing import Any

from treelens.errors import TreelensError, option
from treelens.models.identity import TOKENIZERS_START
from treelens.models.pieces import Pieces

_END_OF_TEXT = "<|endoftext|>"
_TWO_EXCHANGES = [{"role": role, "content": "a"} for role in ("user", "assistant") * 2]


def start_pieces(wanted: str, tokenizer: Any, added: Pieces, config: Any) -> Pieces:
    """`added` is what the tokenizer itself puts before a text."""
    if wanted == "none":
        return ()
    vocabulary = tokenizer.get_vocab()
    known = (tokenizer.bos_token_id, tokenizer.eos_token_id, tokenizer.pad_token_id, 0)
    usual = added or (next(token for token in known if token is not None),)
    if wanted in (TOKENIZERS_START, name_of(usual, tokenizer)):
        return usual
    if wanted != "auto":
        if wanted not in vocabulary:
            examples = ", ".join(tokenizer.all_special_tokens[:8])
            raise TreelensError(
                f"{option('start', wanted)} is no token of this model: use auto, none, or one "
                f"such as {examples}"
            )
        return (vocabulary[wanted],)
    separator, turn_markers = vocabulary.get(_END_OF_TEXT), _turn_markers(tokenizer)
    if added and turn_markers.isdisjoint(added):
        return added
    if separator is not None:
        return (separator,)
    special = {*tokenizer.all_special_ids, *tokenizer.added_tokens_decoder} - turn_markers
    named: Any = (
        tokenizer.bos_token_id,
        getattr(config, "bos_token_id", None),
        tokenizer.eos_token_id,
    )
    return next(((token,) for token in named if token in special), usual)


def name_of(pieces: Pieces, tokenizer: Any) -> str:
    return "".join(tokenizer.convert_ids_to_tokens(list(pieces))) or "none"


def _turn_markers(tokenizer: Any) -> set[int]:
    """The tokens that its chat template repeats. A separator stands only once, at the start."""
    with suppress(Exception):  # it has no template, or one that wants more than a plain chat
        chat = tokenizer.apply_chat_template(_TWO_EXCHANGES, tokenize=False)
        ids = tokenizer(chat, add_special_tokens=False)["input_ids"]
        return {token for token in ids if ids.count(token) > 1}
    return set()
