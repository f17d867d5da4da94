"""Selecting parsers, and running them on stored features."""

from dataclasses import replace

from treelens.parsing.fitted_parser import FittedParser
from treelens.parsing.selection import select_parser
from treelens.parsing.storage import load_parser, save_parser
from treelens.plan.job import Job
from treelens.plan.trials import EMBEDDINGS_SUFFIX, Selection, method_of
from treelens.registry import find_method
from treelens.store.corpus import Corpus, open_corpus
from treelens.store.lazy import mapped
from treelens.treebank.sampling import choose_sentences
from treelens.treebank.schemes import Scheme
from treelens.treebank.writer import write_conllu


def select_on(
    corpus: Corpus,
    selection: Selection,
    headline_size: int,
    scheme: Scheme,
    start: FittedParser | None = None,
) -> FittedParser:
    """A size below the headline one is a seeded sample of the headline sentences."""
    pool = corpus.sentences[: max(selection.size, headline_size)]
    seed = selection.seed if selection.size < headline_size else None
    chosen = corpus.of_sentences(choose_sentences(pool, min(selection.size, len(pool)), seed))
    layer = "embeddings" if selection.method.endswith(EMBEDDINGS_SUFFIX) else None
    method = method_of(selection.method)
    return select_parser(method, chosen, scheme, max(selection.heads, 1), layer, start)


def fit_parser(job: Job) -> None:
    start = load_parser(job.input.start[0]) if job.input.start else None
    corpus, selection = job.corpus("selection"), Selection(**job.params.selection)
    parser = select_on(corpus, selection, job.params.headline_size, job.scheme, start)
    save_parser(job.output[0], parser)


def select_multilingual(job: Job) -> None:
    corpora = [open_corpus(*files).first(job.params.size) for files in job.params.corpora]
    places = [(corpus, n) for corpus in corpora for n in range(len(corpus.sentences))]
    joined = Corpus(
        sentences=[sentence for corpus in corpora for sentence in corpus.sentences],
        features=mapped(lambda place: place[0].features[place[1]], places),
        model=corpora[0].model,
        coverage=[covered for corpus in corpora for covered in corpus.coverage],
    )
    parser = select_parser(find_method("weighted"), joined)
    save_parser(job.output[0], replace(parser, about=parser.about | {"treebanks": len(corpora)}))


def decode_trees(job: Job) -> None:
    decoder = None if job.wildcards.decoder == "recorded" else job.wildcards.decoder
    parser, gold_root = load_parser(job.input.parser), job.wildcards.root == "gold"
    write_conllu(job.output[0], parser.parse_corpus(job.corpus("test"), decoder, gold_root))
