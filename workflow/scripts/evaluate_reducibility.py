"""Build trees from stored reducibility scores, and score them."""

from treelens.analyses.reducibility.evaluation import ScoredText, reducibility_rows
from treelens.analyses.reducibility.plan import PARSERS
from treelens.plan.job import running
from treelens.store.span_store import read_span_scores
from treelens.treebank.reader import read_treebank
from treelens.treebank.sentence import words_digest
from treelens.treebank.writer import write_conllu

with running(snakemake) as job:  # type: ignore[name-defined]
    sentences, settings = read_treebank(job.input.treebank), job.params.settings
    digest = words_digest(sentence.words for sentence in sentences)
    words, phrases = (read_span_scores(job.input[kind], digest) for kind in ("words", "phrases"))
    text = ScoredText(sentences, words, phrases)
    job.write_rows("reducibility", reducibility_rows(text, settings))
    subsets = text.subsets(settings["sentences"])
    for parser, path in zip(PARSERS, job.output.trees, strict=True):
        numbers = subsets["all" if parser.algorithm == "r" else "first"]
        write_conllu(path, text.parse(numbers, parser, settings["exponent"]))
