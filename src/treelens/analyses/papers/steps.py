"""The steps that only the paper's tables and figures need."""

from collections.abc import Iterator
from typing import Any

from treelens.analyses.heads.run import tally_heads
from treelens.analyses.papers.diagnosis import diagnose
from treelens.files import write_json
from treelens.parsing.storage import load_parser
from treelens.plan.job import Job
from treelens.scores.rows import Row
from treelens.store.corpus import Corpus
from treelens.treebank.labels import ANY_RELATION
from treelens.treebank.modify import modify_sentence


def map_heads(job: Job) -> None:
    """On the selection data, with relations as ensembles group them: (layers, heads) for each."""
    corpus, relation_of = _as_ensembles_see_it(job), job.scheme.relation
    model = corpus.model
    tally = tally_heads(model, *corpus.stream(), lambda label: (relation_of(label), ANY_RELATION))
    maps: dict[str, dict[str, Any]] = {}
    for relation, direction in tally.keys:
        values = tally.depacc((relation, direction)).reshape(model.layers, model.heads)
        maps.setdefault(relation, {})[direction] = values.round(2).tolist()
    write_json(job.output[0], {"layers": model.attention_layers, "depacc": maps})


def diagnose_ensembles(job: Job) -> Iterator[Row]:
    parsers = map(load_parser, job.input.parsers)
    return diagnose(_as_ensembles_see_it(job), job.corpus("test"), job.params.heads, *parsers)


def _as_ensembles_see_it(job: Job) -> Corpus:
    corpus = job.corpus("selection").first(job.params.size)
    if not job.scheme.modifiable:
        return corpus
    return corpus._replace(sentences=list(map(modify_sentence, corpus.sentences)))
