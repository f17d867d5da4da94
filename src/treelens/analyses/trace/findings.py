"""What a study's traces say in words."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import combinations

from treelens.analyses.trace.comparing import TraceComparison, compare_traces
from treelens.analyses.trace.plan import trace_file
from treelens.analyses.trace.records import KindTrace, StoredTrace
from treelens.analyses.trace.shown import describe_sample, on_tracking
from treelens.grammar.intake import ENOUGH_PAIRS
from treelens.grammar.kinds import kind_name
from treelens.interventions.replacements import CHANGES_IN_METHODS
from treelens.models.identity import Head, head_name
from treelens.plan.trials import Setup
from treelens.report.answers import Answer, Comparison, Mark, unanswered
from treelens.report.findings import Caveat, Findings, Measure, Statement
from treelens.scores.rows import Row
from treelens.scores.stored_results import read_result
from treelens.views.changed_heads import (
    and_list,
    best_count,
    count_range,
    heads_text,
    median_control,
)

# So many heads are named in a cell of the overview.
_HEADS_IN_A_CELL = 2


class TraceFindings(Findings):
    @cached_property
    def stored(self) -> dict[Setup, StoredTrace]:
        files = {setup: trace_file(self.layout, setup, "json") for setup in self.grid.setups}
        return {setup: read_result(file, StoredTrace) for setup, file in files.items()}

    def kinds(self, setup: Setup) -> list[KindTrace]:
        record = self.stored[setup].record
        return record.kinds if record else []

    def first_traces(self) -> dict[Setup, KindTrace]:
        """Give each language's and model's first kind, where it has a verdict."""
        firsts = {setup: self.kinds(setup)[:1] for setup in self.grid.setups}
        return {setup: kinds[0] for setup, kinds in firsts.items() if kinds and kinds[0].traceable}

    def answers(self) -> Iterator[Answer]:
        for setup, stored in self.stored.items():
            if stored.refusal:
                yield unanswered(setup, stored.refusal.cause, stored.refusal.details)
            else:
                yield self._answer(setup, *self.kinds(setup))

    def _answer(self, setup: Setup, kind: KindTrace, *others: KindTrace) -> Answer:
        name, wanted = kind_name(kind.kind), self.settings["trace"]["kind"]
        instead = f", as {kind_name(wanted)} could not be traced" if kind.kind != wanted else ""
        sentence = f"On {name}{instead}: {kind.verdict[0].lower()}{kind.verdict[1:]}"
        details = [describe_sample(kind), on_tracking(kind) if kind.traceable else ""]
        details += [f"On {kind_name(each.kind)}: {each.finding}" for each in others]
        more = "\n".join(filter(None, details))
        if not (kind.traceable and kind.named.removed):
            cell = "Too few pairs" if kind.pairs < ENOUGH_PAIRS else "Nothing to trace"
            return Answer(setup, sentence, item="trace_findings", cell=cell, details=more)
        heads, share = kind.named.heads, kind.named.removed
        marks = [Mark(f"{len(heads)} best", share)]
        removes = "Head {} removes" if len(heads) == 1 else "Heads {} remove"
        cell = f"{removes.format(heads_text(heads, _HEADS_IN_A_CELL))} {round(share.value)}%"
        cell += " of the margin"
        if (control := median_control(kind.controls)) and control.removed:
            marks.append(Mark(f"{len(heads)} random", control.removed, True))
            cell += f"; random {round(control.removed.value)}%"
        if kind.route:
            sentence += f"\n{kind.route.sentence}"
        return Answer(setup, sentence, "margin removed", marks, "trace_heads", name, cell, more)

    def answer(self) -> Iterator[str]:
        """Name the head that ranks first in most of a model's languages, if one does."""
        if self.grid.has_seeds:
            return
        firsts: dict[str, Counter[Head]] = defaultdict(Counter)
        for setup, kind in self.first_traces().items():
            if kind.exceeds_controls:
                firsts[setup.model][kind.heads[0]] += 1
        for model, counts in firsts.items():
            ((head, count),) = counts.most_common(1)
            if count > max(1, counts.total() / 2):
                yield (
                    f"In {model}, head {head_name(head)} ranks first in {count} of the "
                    f"{counts.total()} languages in which the best heads exceed the controls."
                )

    def model_comparisons(self) -> Iterator[tuple[str, TraceComparison]]:
        """Compare each two models of a language, on each kind that both have something to trace."""
        traced: dict[tuple[str, str], dict[str, KindTrace]] = defaultdict(dict)
        for setup in self.grid.setups:
            for kind in self.kinds(setup):
                if kind.traceable:
                    traced[setup.language, kind.kind][setup.model] = kind
        for (language, _), kinds in traced.items():
            for a, b in combinations(kinds, 2):
                tests = math.comb(len(kinds), 2)
                yield language, compare_traces((a, b), (kinds[a], kinds[b]), tests)

    def comparisons(self) -> Iterator[Comparison]:
        for language, comparison in self.model_comparisons():
            yield Comparison(language, comparison.sentence, "trace_models")

    def measures(self) -> Iterator[Measure]:
        """Give what all the best heads remove, so that every seed has one count of heads."""
        for setup, kind in self.first_traces().items():
            if kind.changed.removed:
                title = (
                    f"share of the margin on {kind_name(kind.kind)} that is removed with "
                    f"{best_count(len(kind.heads))}"
                )
                yield Measure(setup, title, kind.changed.removed)

    def methods(self) -> list[Statement]:
        kinds = [kind for setup in self.grid.setups for kind in self.kinds(setup)]
        return [Statement(describe_methods(kinds))] if kinds else []

    def caveats(self, rows: Sequence[Row]) -> Iterator[Caveat]:
        yield from self.stated_caveats(rows)


def describe_methods(kinds: Sequence[KindTrace]) -> str:
    text = (
        f"To find the heads behind the grammar, a head's output was {_changes(kinds)}, at the "
        "positions that predict the word. Heads were ranked by attribution patching on a seeded "
        f"sample of {count_range(kind.selection_pairs for kind in kinds)} pairs of each kind from "
        f"the selection treebank. The best {count_range(len(kind.heads) for kind in kinds)} were "
        f"then changed on {count_range(kind.pairs for kind in kinds)} pairs of the test treebank, "
        "with the feature's values weighing equally."
    )
    if any(kind.controls for kind in kinds):
        text += (
            " A permutation test ranked their loss of margin among those of "
            f"{count_range(len(kind.controls) for kind in kinds)} random sets with as many heads "
            "in each layer."
        )
    if routes := [kind.route for kind in kinds if kind.route]:
        text += (
            f" The path was measured on {count_range(route.pairs for route in routes)} test pairs, "
            "by changing the state that enters each block in the same way, against a shift as "
            "long in a random direction."
        )
    return text


def _changes(kinds: Iterable[KindTrace]) -> str:
    names: dict[str, dict[str, None]] = defaultdict(dict)
    for kind in kinds:
        names[CHANGES_IN_METHODS[kind.replacement]][kind_name(kind.kind)] = None
    return " or ".join(f"{change} (for {and_list(list(own))})" for change, own in names.items())
