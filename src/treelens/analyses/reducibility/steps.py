"""Trees and findings from stored reducibility scores."""

from collections.abc import Iterator, Sequence

from treelens.analyses.reducibility.algorithms import word_scores
from treelens.analyses.reducibility.annotation import CAUSAL_WARNING, annotate
from treelens.analyses.reducibility.plan import PARSERS, DeletionParser
from treelens.analyses.reducibility.word_findings import count_findings
from treelens.parsing.decoding.chains import SIDES, chain
from treelens.plan.job import Job
from treelens.scores.attachment import count_attachments
from treelens.scores.rows import Row, covering, metric_rows
from treelens.store.span_store import read_span_scores
from treelens.treebank.reader import read_treebank
from treelens.treebank.sentence import Sentence, words_digest
from treelens.treebank.writer import write_conllu


def evaluate_reducibility(job: Job) -> Iterator[Row]:
    """The subset `first` has its phrases scored too; `all` has only its single words."""
    sentences, settings = read_treebank(job.input.treebank), job.params.settings
    text = words_digest(sentence.words for sentence in sentences)
    words, phrases = (read_span_scores(job.input[kind], text) for kind in ("words", "phrases"))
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

    for subset, numbers in subsets.items():
        gold = [sentences[n] for n in numbers]
        shared = Row(experiment="reducibility", subset=subset, root="free") | covering(gold)
        shared["windowed"] = len(set(words.windowed).intersection(numbers))
        shared |= Row(causal=words.model.causal, text=words_digest(s.words for s in gold))
        if words.model.causal:
            shared["start"] = str(words.model.start)
            shared["note"] = CAUSAL_WARNING
        singles = [word_scores(len(sentences[n]), words.scores[n]) for n in numbers]
        findings = count_findings(gold, singles)
        yield from metric_rows(findings, shared | Row(method="findings"), paired=True)
        runs: list[tuple[Row, list[Sentence]]] = [
            ({"method": f"{side}-chain"}, [s.with_tree(chain(len(s), side)) for s in gold])
            for side in SIDES
        ]
        for parser in PARSERS:
            if parser.algorithm == "r":
                runs.append(({"method": parser.name}, parse(numbers, parser, 0)))
            elif subset == "first":
                fallbacks = sum(n not in phrases.scores for n in numbers)
                for exponent in sorted({settings["exponent"], *settings["exponent_sweep"]}):
                    columns = Row(method=parser.name, exponent=exponent, fallbacks=fallbacks)
                    runs.append((columns, parse(numbers, parser, exponent)))
        for run, trees in runs:
            yield from metric_rows({"uas": count_attachments(gold, trees)["uas"]}, shared | run)
    for parser, path in zip(PARSERS, job.output.trees, strict=True):
        numbers = subsets["all" if parser.algorithm == "r" else "first"]
        write_conllu(path, parse(numbers, parser, settings["exponent"]))
