"""summary.txt: the report's opening, as text for the terminal."""

import textwrap
from collections.abc import Iterable, Iterator
from pathlib import Path

from treelens.report.findings import findings_of, warnings_of
from treelens.report.opening import Opening, joined, name_subjects, opening_of
from treelens.report.run_data import RunData

_WIDTH = 100


def summary_text(run: RunData) -> str:
    every = [findings_of(analysis.name, run) for analysis in run.layout.analyses]
    opening, root = opening_of(run, every), run.layout.root
    blocks = list(comparison_blocks(opening))
    if not run.grid.is_papers:
        blocks += (textwrap.fill(paragraph, _WIDTH) for paragraph in opening.paragraphs)
    if run.grid.has_seeds:
        blocks.append("Each seed's own answers are in the report.")
    blocks += answer_blocks(opening, only_notices=run.grid.has_seeds)
    if not run.grid.has_seeds:
        blocks += (block for findings in every for block in findings.summary())
    trees = f", trees in {root}/trees/" if Path(root, "trees").is_dir() else ""
    lines = [
        *(f"{block}\n" for block in blocks if block),
        *(textwrap.fill(text, _WIDTH) for text in warnings_of(run)),
        f"Open {root}/report.html. Every score is in {root}/scores.tsv.",
        f"Tables are in {root}/tables/, figures in {root}/figures/{trees}.",
    ]
    return "\n".join(lines) + "\n"


def comparison_blocks(opening: Opening) -> Iterator[str]:
    for question, lines in opening.comparisons.items():
        texts = (f"In {joined(line.languages)}: {line.comparison.sentence}" for line in lines)
        yield _block(f"Compared: {question}", texts)


def answer_blocks(opening: Opening, only_notices: bool = False) -> Iterator[str]:
    """A block for each question, and one for each set of questions that share a notice."""
    texts: dict[tuple[str, ...], list[str]] = {(key,): [] for key in opening.questions}
    for row in () if only_notices else opening.rows:
        for key, answer in row.answers.items():
            if answer.marks:
                texts[key,].append(f"{name_subjects([row])}: {answer.sentence}")
    for subjects, keys, answer in opening.notices:
        more = " The report has the details." if answer.details else ""
        texts.setdefault(tuple(keys), []).append(f"{subjects}: {answer.sentence}{more}")
    for questions, own in texts.items():
        if own:
            yield _block(" ".join(opening.questions[key] for key in questions), own)


def _block(title: str, texts: Iterable[str]) -> str:
    lines = (
        textwrap.fill(
            line,
            _WIDTH,
            initial_indent="  " if number else "",
            subsequent_indent="  ",
            break_on_hyphens=False,
        )
        for text in (title, *texts)
        for number, line in enumerate(text.splitlines())
    )
    return "\n".join(lines)
