"""A language's agreement pairs in the workflow: writing them, and reading them back."""

from collections.abc import Iterator
from pathlib import Path

from treelens.analyses.pairs.result import AgreementPairs, example_of
from treelens.analyses.pairs.run import choose_kinds, run
from treelens.errors import Unanswerable
from treelens.plan.job import Job
from treelens.scores.rows import Row, covering, not_asked
from treelens.treebank.reader import read_treebank


def make_pairs(job: Job) -> Iterator[Row]:
    """Both treebanks are the lexicon of each. One that is given for both roles is cut in two."""
    selection, evaluation = read_treebank(job.input.selection), read_treebank(job.input.evaluation)
    if selection == evaluation:
        cut = len(selection) // 2
        selection, evaluation = selection[:cut], selection[cut:]
    Path(job.output.folder).mkdir(parents=True, exist_ok=True)
    for role, sentences in (("selection", selection), ("evaluation", evaluation)):
        shared = Row(experiment="pairs", model="", subset=role) | covering(sentences)
        try:
            harvest = run(sentences, [selection, evaluation], choose_kinds((), ()))
        except Unanswerable as cause:
            yield shared | not_asked(cause)
            continue
        AgreementPairs(harvest).save(Path(job.output.folder, f"{role}.jsonl"))
        for kind, reasons in harvest.left_out.items():
            made = [record for record in harvest.records if record["UID"] == "_".join(kind)]
            counted = Row(metric="pairs", value=len(made), left_out=reasons.total())
            described = Row(paradigm="_".join(kind), note=example_of(made) if made else "")
            yield shared | counted | described
