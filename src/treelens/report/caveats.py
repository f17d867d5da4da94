"""What a reader must know before trusting some scores, found from their own rows."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from treelens.parsers.deletion_parser import CAUSAL_WARNING
from treelens.plan.trials import CAUSAL_POSITION, EVALUATION, POSITION, RANDOM_SUFFIX
from treelens.scores.rows import Row
from treelens.signals.pieces import HIGH_UNKNOWN_SHARE
from treelens.treebank.overlap import describe_overlap

_FEW_SENTENCES = 100
_CAUSAL = (
    "the model is causal, so an arc can be read only from its later word; its DepAcc, baseline and "
    "position control cover only what it can see, which is an easier choice than an encoder's"
)


def caveats(rows: Sequence[Row]) -> list[str]:
    """One sentence for each, which names the languages or models that it touches."""
    touched: dict[str, list[str]] = defaultdict(list)
    own = [row for row in rows if not _is_control(row["model"])]
    for name, text in [*_overlaps(own), *(found for row in own for found in _of_row(row))]:
        touched[text].append(name)
    found = [f"{', '.join(dict.fromkeys(names))}: {text}." for text, names in touched.items()]
    return [f"Warning for {text}" for text in (*found, *_different_sentences(own))]


def _is_control(model: str) -> bool:
    return model in (POSITION, CAUSAL_POSITION) or model.endswith(RANDOM_SUFFIX)


def _place(row: Row) -> str:
    return row["language"] + ("" if row["test"] == EVALUATION else f" ({row['test']})")


def _overlaps(rows: Iterable[Row]) -> Iterator[tuple[str, str]]:
    largest: dict[str, tuple[int, int]] = {}
    for row in rows:
        if row["overlap"]:
            found = (row["overlap"], row["sentences"])
            largest[_place(row)] = max(found, largest.get(_place(row), found))
    return ((place, describe_overlap(*counts)) for place, counts in largest.items())


def _of_row(row: Row) -> Iterator[tuple[str, str]]:
    pair = f"{row['language']} with {row['model']}"
    if "chain" in row["method"]:
        return
    if row["experiment"] == "ablation":
        return
    if row["causal"]:
        yield row["model"], CAUSAL_WARNING if row["experiment"] == "reducibility" else _CAUSAL
    if (row["unknown_percent"] or 0) > 100 * HIGH_UNKNOWN_SHARE:
        yield pair, f"{row['unknown_percent']:.0f}% of the pieces are unknown to the model"
    if row["windowed"]:
        yield pair, f"{row['windowed']} sentences exceed the model's window and were read in parts"
    if row["selected"] and row["size"] and row["selected"] < row["size"]:
        yield row["language"], f"the selection has only {row['selected']:,} sentences"
    if row["sentences"] < _FEW_SENTENCES and row["experiment"] not in (
        "diagnosis",
        "reducibility",
        "few",
    ):
        yield _place(row), f"with only {row['sentences']} test sentences, scores are rough"


def _different_sentences(rows: Iterable[Row]) -> list[str]:
    texts = defaultdict(set)
    for row in rows:
        if row["text"]:
            texts[row["language"], row["subset"]].add(row["text"])
    languages = dict.fromkeys(language for (language, _), own in texts.items() if len(own) > 1)
    return [
        f"{language}: each model's vocabulary keeps different sentences, so their reducibility "
        "scores are not comparable; `filter: none` gives all the same."
        for language in languages
    ]
