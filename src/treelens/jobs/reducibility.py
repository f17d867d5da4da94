"""Trees and findings from stored reducibility scores."""

from collections.abc import Mapping, Sequence
from typing import Any

from treelens.files import write_json
from treelens.parsers.reducibility import annotate
from treelens.scores.attachment import count_attachments
from treelens.scores.reducibility import count_findings
from treelens.scores.rows import Row, covering, metric_rows
from treelens.signals.span_store import read_span_scores
from treelens.treebank.reader import read_treebank
from treelens.treebank.sentence import Sentence, words_digest
from treelens.treebank.writer import write_conllu
from treelens.trees.chains import SIDES, chain
from treelens.trees.reducibility import word_scores


def evaluate_reducibility(
    treebank: str,
    word_shards: Sequence[str],
    phrase_shards: Sequence[str],
    settings: dict[str, Any],
    pair: Mapping[str, str],
    tree_files: Mapping[str, str],
    target: str,
) -> None:
    """The subset `first` has its phrases scored too; `all` has only its single words."""
    sentences = read_treebank(treebank)
    text = words_digest(sentence.words for sentence in sentences)
    words, phrases = read_span_scores(word_shards, text), read_span_scores(phrase_shards, text)
    subsets = {"all": list(words.scores), "first": list(words.scores)[: settings["sentences"]]}

    def parse(numbers: Sequence[int], method: str, exponent: float) -> list[Sentence]:
        return [
            annotate(
                sentences[n],
                {**words.scores[n], **phrases.scores.get(n, {})},
                method[0],
                reducible_punct=method.endswith("-punct"),
                exponent=exponent,
                windowed=n in words.windowed,
                has_phrases=n in phrases.scores,
            )
            for n in numbers
        ]

    rows: list[Row] = []
    for subset, numbers in subsets.items():
        gold = [sentences[n] for n in numbers]
        shared: Row = {"experiment": "reducibility", **pair, "subset": subset, "root": "free"}
        shared |= covering(gold) | {"windowed": len(set(words.windowed).intersection(numbers))}
        singles = [word_scores(len(sentences[n]), words.scores[n]) for n in numbers]
        rows += metric_rows(count_findings(gold, singles), shared | {"method": "findings"})
        runs: list[tuple[Row, list[Sentence]]] = [
            ({"method": f"{side}-chain"}, [s.with_tree(chain(len(s), side)) for s in gold])
            for side in SIDES
        ]
        runs += [({"method": method}, parse(numbers, method, 0)) for method in ("r", "r-punct")]
        if subset == "first":
            fallbacks = sum(n not in phrases.scores for n in numbers)
            runs += [
                ({"method": m, "exponent": e, "fallbacks": fallbacks}, parse(numbers, m, e))
                for m in ("d", "d-punct")
                for e in sorted({settings["exponent"], *settings["exponent_sweep"]})
            ]
        for run, trees in runs:
            rows += metric_rows({"uas": count_attachments(gold, trees)["uas"]}, shared | run)
    for method, path in tree_files.items():
        numbers = subsets["all" if method[0] == "r" else "first"]
        write_conllu(path, parse(numbers, method, settings["exponent"]))
    write_json(target, rows)
