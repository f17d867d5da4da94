"""What tracing says in words."""

from collections.abc import Iterator, Sequence

import msgspec

from treelens.analyses.trace.plan import trace_file
from treelens.analyses.trace.records import KindTrace
from treelens.analyses.trace.shown import on_tracking
from treelens.files import read_json
from treelens.grammar.kinds import kind_name, phenomenon_of
from treelens.models.identity import head_name
from treelens.plan.analysis import all_analyses
from treelens.plan.trials import Setup
from treelens.report.answers import Answer, Mark, as_summary, unanswered
from treelens.report.findings import Caveat, Findings, Measure, Statement
from treelens.scores.rows import Row
from treelens.views.changed_heads import median_control

_CHANGES = {
    "swap": "shifted by its mean under the wrong value less its mean under the right one",
    "patch": "replaced by its output in the bad sentence",
    "mean": "replaced by its mean",
    "zero": "set to zero",
}
_NAMED_HEADS = 4


class TraceFindings(Findings):
    def kinds(self, setup: Setup) -> list[KindTrace]:
        return msgspec.convert(read_json(trace_file(self.layout, setup, "json")), list[KindTrace])

    def first_traces(self) -> dict[Setup, KindTrace]:
        """Each language's and model's first kind, where it has a verdict."""
        firsts = {setup: self.kinds(setup)[:1] for setup in self.grid.setups}
        return {setup: kinds[0] for setup, kinds in firsts.items() if kinds and kinds[0].traceable}

    def refusals(self, setup: Setup) -> list[Row]:
        return self.find(setup, experiment="trace", metric="not_asked")

    def answers(self) -> Iterator[Answer]:
        for setup in self.grid.setups:
            if not (kinds := self.kinds(setup)):
                yield unanswered(setup, self.refusals(setup)[0]["note"])
                continue
            kind, wanted = kinds[0], self.settings["trace"]["kind"]
            name = kind_name(kind.kind)
            opening = f"On {name}" + (
                f", as {kind_name(wanted)} has too few pairs" if kind.kind != wanted else ""
            )
            if not kind.traceable:
                yield Answer(
                    setup,
                    f"{opening}: {kind.verdict[0].lower()}{kind.verdict[1:]}",
                    item="trace_findings",
                )
                continue
            count = len(kind.named.heads)
            marks = [
                Mark(f"{count} best changed", kind.named.estimate),
                Mark("intact", kind.intact.estimate, True),
            ]
            if control := median_control(kind.controls):
                marks.append(Mark(f"{count} random", control.estimate, True))
            parts = [
                f"{opening}: {kind.finding[0].lower()}{kind.finding[1:]}",
                "Random heads are not ruled out."
                if kind.controls and not kind.exceeds_controls
                else "",
                f"The best heads are {', '.join(map(head_name, kind.heads[:_NAMED_HEADS]))} "
                f"(layer-head).",
                kind.route.sentence if kind.route else "",
                on_tracking(kind),
                f"The table also has "
                f"{' and '.join(phenomenon_of(each.kind) for each in kinds[1:])}."
                * bool(kinds[1:]),
            ]
            covers = f"{count} heads, {name}"
            yield Answer(
                setup,
                " ".join(filter(None, parts)),
                "accuracy with heads changed",
                marks,
                "trace_heads",
                covers,
            )

    def summary(self) -> list[str]:
        return as_summary(all_analyses()["trace"].question, self.verdicts(), self.language_name)

    def methods(self) -> list[Statement]:
        if not any(map(self.kinds, self.grid.setups)):
            return []
        settings = self.settings["trace"]
        text = (
            "To find the heads behind the grammar, a head's output was "
            f"{_CHANGES[settings['replacement'] or 'swap']} (for word order, replaced by its "
            "mean), at the positions that predict the word. Heads were ranked by attribution "
            f"patching on a seeded sample of at most {settings['pairs']} pairs of the selection "
            f"treebank, and the best {settings['top']} were measured exactly on as many of the "
            f"test treebank, in a permutation test against up to {settings['controls']} random "
            "sets with as many heads in each layer."
        )
        if settings["path"]:
            text += (
                f" The path was measured on at most {settings['path_pairs']} test pairs, by "
                "shifting the state that enters each block in the same way, against a shift in a "
                "random direction."
            )
        return [Statement(text)]

    def caveats(self, rows: Sequence[Row]) -> Iterator[Caveat]:
        yield from self.stated_caveats(rows)

    def measures(self) -> Iterator[Measure]:
        """At one count of heads for all models, since each verdict names a count of its own."""
        for setup in self.grid.setups:
            for kind in self.kinds(setup)[:1]:
                title = (
                    f"accuracy on {kind_name(kind.kind)} with the best {len(kind.heads)} heads "
                    f"changed"
                )
                yield Measure(setup, title, kind.changed.estimate)
