"""Trees and findings from stored reducibility scores."""

from collections.abc import Mapping, Sequence
from typing import Any

from treelens.files import write_json
from treelens.parsers.deletion_parser import CAUSAL_WARNING, annotate
from treelens.plan.studies import REDUCIBILITY_TABLE_1, DeletionParser
from treelens.scores.attachment import count_attachments
from treelens.scores.rows import Row, covering, metric_rows
from treelens.scores.word_findings import count_findings
from treelens.signals.span_store import read_span_scores
from treelens.treebank.reader import read_treebank
from treelens.treebank.sentence import Sentence, words_digest
from treelens.treebank.writer import write_conllu
from treelens.trees.chains import SIDES, chain
from treelens.trees.from_deletions import word_scores


def evaluate_reducibility(
    treebank: str,
    word_shards: Sequence[str],
    phrase_shards: Sequence[str],
    settings: dict[str, Any],
    pair: Mapping[str, str],
    tree_files: Sequence[str],
    target: str,
) -> None:
    """The subset `first` has its phrases scored too; `all` has only its single words."""
    sentences = read_treebank(treebank)
    text = words_digest(sentence.words for sentence in sentences)
    words, phrases = read_span_scores(word_shards, text), read_span_scores(phrase_shards, text)
    subsets = {"all": list(words.scores), "first": list(words.scores)[: settings["sentences"]]}

    def parse(numbers: Sequence[int], parser: DeletionParser, exponent: float) -> list[Sentence]:
        return [
            annotate(
                sentences[n],
                {**words.scores[n], **phrases.scores.get(n, {})},
                parser.algorithm,
                reducible_punct=parser.reducible_punct,
                exponent=exponent,
                windowed=n in words.windowed,
                has_phrases=n in phrases.scores,
                causal=words.model.causal,
            )
            for n in numbers
        ]

    rows: list[Row] = []
    for subset, numbers in subsets.items():
        gold = [sentences[n] for n in numbers]
        shared: Row = {"experiment": "reducibility", **pair, "subset": subset, "root": "free"}
        shared |= covering(gold) | {"windowed": len(set(words.windowed).intersection(numbers))}
        shared |= {"causal": words.model.causal, "text": words_digest(s.words for s in gold)}
        if words.model.causal:
            shared["note"] = CAUSAL_WARNING
        singles = [word_scores(len(sentences[n]), words.scores[n]) for n in numbers]
        rows += metric_rows(count_findings(gold, singles), shared | {"method": "findings"})
        runs: list[tuple[Row, list[Sentence]]] = [
            ({"method": f"{side}-chain"}, [s.with_tree(chain(len(s), side)) for s in gold])
            for side in SIDES
        ]
        for parser in REDUCIBILITY_TABLE_1:
            if parser.algorithm == "r":
                runs.append(({"method": parser.name}, parse(numbers, parser, 0)))
            elif subset == "first":
                fallbacks = sum(n not in phrases.scores for n in numbers)
                for exponent in sorted({settings["exponent"], *settings["exponent_sweep"]}):
                    columns = {"method": parser.name, "exponent": exponent, "fallbacks": fallbacks}
                    runs.append((columns, parse(numbers, parser, exponent)))
        for run, trees in runs:
            rows += metric_rows({"uas": count_attachments(gold, trees)["uas"]}, shared | run)
    for parser, path in zip(REDUCIBILITY_TABLE_1, tree_files, strict=True):
        numbers = subsets["all" if parser.algorithm == "r" else "first"]
        write_conllu(path, parse(numbers, parser, settings["exponent"]))
    write_json(target, rows)
