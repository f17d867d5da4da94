"""Trees and findings from stored reducibility scores."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from treelens.analyses.reducibility.algorithms import word_scores
from treelens.analyses.reducibility.annotation import annotate
from treelens.analyses.reducibility.plan import PARSERS, DeletionParser
from treelens.analyses.reducibility.word_findings import count_findings
from treelens.parsing.decoding.chains import SIDES, chain
from treelens.scores.attachment import count_attachments
from treelens.scores.rows import Row, covering, metric_rows
from treelens.store.span_store import SpanScores
from treelens.treebank.sentence import Sentence, words_digest


class ScoredText(NamedTuple):
    """A treebank with the scores of its words, and with those of its first sentences' phrases."""

    sentences: list[Sentence]
    words: SpanScores
    phrases: SpanScores

    def subsets(self, first: int | None) -> dict[str, list[int]]:
        """The subset `first` has its phrases scored too; `all` has only its single words."""
        return {"all": list(self.words.scores), "first": list(self.words.scores)[:first]}

    def parse(
        self, numbers: Sequence[int], parser: DeletionParser, exponent: float
    ) -> list[Sentence]:
        return [
            annotate(
                self.sentences[n],
                {**self.words.scores[n], **self.phrases.scores.get(n, {})},
                parser.algorithm,
                reducible_punct=parser.reducible_punct,
                exponent=exponent,
                windowed=n in self.words.windowed,
                has_phrases=n in self.phrases.scores,
            )
            for n in numbers
        ]


def reducibility_rows(text: ScoredText, settings: Mapping[str, Any]) -> Iterator[Row]:
    sentences, words, phrases = text

    for subset, numbers in text.subsets(settings["sentences"]).items():
        gold = [sentences[n] for n in numbers]
        shared = Row(experiment="reducibility", subset=subset, root="free") | covering(gold)
        shared["windowed"] = len(set(words.windowed).intersection(numbers))
        shared |= Row(causal=words.model.causal, text=words_digest(s.words for s in gold))

        singles = [word_scores(len(sentences[n]), words.scores[n]) for n in numbers]
        findings = count_findings(gold, singles)
        yield from metric_rows(findings, shared | Row(method="findings"), paired=True)
        runs: list[tuple[Row, list[Sentence]]] = [
            ({"method": f"{side}-chain"}, [s.with_tree(chain(len(s), side)) for s in gold])
            for side in SIDES
        ]
        for parser in PARSERS:
            if parser.algorithm == "r":
                runs.append(({"method": parser.name}, text.parse(numbers, parser, 0)))
            elif subset == "first":
                fallbacks = sum(n not in phrases.scores for n in numbers)
                for exponent in sorted({settings["exponent"], *settings["exponent_sweep"]}):
                    columns = Row(method=parser.name, exponent=exponent, fallbacks=fallbacks)
                    runs.append((columns, text.parse(numbers, parser, exponent)))
        for run, trees in runs:
            yield from metric_rows({"uas": count_attachments(gold, trees)["uas"]}, shared | run)
