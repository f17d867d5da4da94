"""Write each head's DepAcc on the selection, with relations as ensembles group them."""

from typing import Any

from treelens.analyses.papers.diagnosis import as_ensembles_see_it
from treelens.files import write_json
from treelens.head_ranking.ranking import tally_heads
from treelens.plan.job import running
from treelens.treebank.labels import ANY_RELATION

with running(snakemake) as job:  # type: ignore[name-defined]
    corpus = as_ensembles_see_it(job.corpus("selection").first(job.params.size), job.scheme)
    relation_of = job.scheme.relation
    model = corpus.model
    tally = tally_heads(model, *corpus.stream(), lambda label: (relation_of(label), ANY_RELATION))
    maps: dict[str, dict[str, Any]] = {}
    for relation, direction in tally.keys:
        values = tally.depacc((relation, direction)).reshape(model.layers, model.heads)
        maps.setdefault(relation, {})[direction] = values.round(2).tolist()
    write_json(job.output[0], {"layers": model.attention_layers, "depacc": maps})
