"""A small treebank with lemmas and features, made from templates, and plain scoring loops."""

import itertools
import string

import torch

from treelens.treebank.sentence import Sentence

NOUNS = {"dog": "dogs", "cat": "cats", "key": "keys", "owl": "owls", "box": "boxes", "hen": "hens"}
VERBS = {"run": "runs", "sleep": "sleeps", "fall": "falls", "wait": "waits"}
NUMBERS = ("Sing", "Plur")


def annotated(*words, text=None):
    """Each word is `form lemma UPOS feats head label`, and then perhaps MISC."""
    rows = []
    for number, word in enumerate(words, 1):
        form, lemma, upos, feats, head, label, *misc = word.split()
        rows.append(
            "\t".join(
                [str(number), form, lemma, upos, "_", feats, head, label, "_", *(misc or "_")]
            )
        )
    return Sentence(tuple(rows), (f"# text = {text}",) if text else ())


def noun(lemma, number):
    return f"{NOUNS[lemma] if number == 'Plur' else lemma} {lemma} NOUN Number={number}"


def verb(lemma, number):
    form = VERBS[lemma] if number == "Sing" else lemma
    return f"{form} {lemma} VERB Mood=Ind|Number={number}|Person=3|VerbForm=Fin"


def clause(subject, number, action, other="box", other_number="Sing"):
    """As in "This dog near the boxes runs." """
    return annotated(
        f"{'This' if number == 'Sing' else 'These'} this DET Number={number} 2 det",
        f"{noun(subject, number)} 6 nsubj",
        "near near ADP _ 5 case",
        "the the DET _ 5 det",
        f"{noun(other, other_number)} 2 nmod",
        f"{verb(action, number)} 0 root SpaceAfter=No",
        ". . PUNCT _ 6 punct",
    )


def treebank(others=("box", "hen")):
    choices = itertools.product(list(NOUNS)[:4], VERBS, others, NUMBERS, NUMBERS)
    return [clause(subject, n, action, other, m) for subject, action, other, n, m in choices]


def plain_terms(tokenizer, text, pll="word"):
    """For each piece: its characters, the input, the position that predicts it, and itself."""
    encoded = tokenizer(text, return_offsets_mapping=True, return_special_tokens_mask=True)
    ids, spans, words = encoded["input_ids"], encoded["offset_mapping"], encoded.word_ids()
    places = [n for n, special in enumerate(encoded["special_tokens_mask"]) if not special]
    if tokenizer.mask_token is None:
        start = ids[: places[0]] or [tokenizer.bos_token_id]
        seen = start + [ids[n] for n in places]
        return [(spans[n], seen, len(start) + k - 1, ids[n]) for k, n in enumerate(places)]
    terms = []
    for n in places:
        hidden = [m for m in places if m == n or (pll == "word" and m > n and words[m] == words[n])]
        seen = [tokenizer.mask_token_id if m in hidden else piece for m, piece in enumerate(ids)]
        terms.append((spans[n], seen, n, ids[n]))
    return terms


def plain_log(network, ids, position, piece):
    """`piece` may be a list, for the probability of any of them."""
    with torch.no_grad():
        logs = network(torch.tensor([ids])).logits[0, position].log_softmax(0)
    return logs[piece].reshape(-1).logsumexp(0).item()


def plain_score(network, tokenizer, text, pll="word", span=None):
    """The log-probability of the pieces that end within the span, or of all."""
    start, end = span or (-1, len(text))
    terms = plain_terms(tokenizer, text, pll)
    return sum(plain_log(network, *term) for (_, last), *term in terms if start < last <= end)


def word_ends(tokenizer):
    """The pieces that go on with no word."""
    marks = ("Ġ", "▁", *string.punctuation.replace("'", ""))
    return [n for piece, n in tokenizer.get_vocab().items() if piece.startswith(marks)]
