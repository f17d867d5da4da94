"""Fit one parser of weighted heads on several languages together."""

from dataclasses import replace

from treelens.parsing.selection import select_parser
from treelens.parsing.storage import save_parser
from treelens.plan.job import running
from treelens.registry import find_method
from treelens.store.corpus import Corpus, open_corpus
from treelens.store.lazy import mapped

with running(snakemake) as job:  # type: ignore[name-defined]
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
