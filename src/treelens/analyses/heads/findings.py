"""The best heads, in words and as the report's grid."""

from collections.abc import Iterator

import pandas as pd

from treelens.analyses.heads.grid_panel import head_grid
from treelens.analyses.heads.run import ENOUGH_ARCS, commonest_best_heads
from treelens.analyses.heads.table_file import heads_of
from treelens.plan.trials import Pair
from treelens.report.answers import Answer, Mark, mark_of, unanswered
from treelens.report.downloads import embedded
from treelens.report.findings import Findings, Panel, Statement
from treelens.report.templating import render_template
from treelens.scores.rows import Row

_SUBJECTS = ("nsubj", "subj")
_RELATIONS = 12


class HeadFindings(Findings):
    def answers(self) -> Iterator[Answer]:
        return map(self._on_heads, self.grid.answered_pairs)

    def _on_heads(self, pair: Pair) -> Answer:
        best = commonest_best_heads(heads_of(self, pair), _RELATIONS).query("arcs > 0")
        if best.empty:
            return unanswered("heads", pair, f"no relation has {ENOUGH_ARCS} arcs to rank heads by")
        beating = best[best["beats_position"].astype(bool)]
        count: int | str = len(beating) or "none"
        sentence = f"A head beats position for {count} of the {len(best)} commonest relations"
        if best["tag_baseline"].isna().all():
            sentence += "; the tag baseline is missing, for lack of tags."
        else:
            count = int(beating["beats_tags"].sum()) or "none"
            sentence += f", and a rule on tags too for {count}."
        shown = best.loc[next((name for name in _SUBJECTS if name in best.index), best.index[0])]
        head = Row(value=shown["depacc"], low=shown["low"], high=shown["high"])
        marks = [mark_of("best head", head), Mark("position", shown["baseline"], None, True)]
        if not pd.isna(shown["tag_baseline"]):
            marks.append(Mark("rule on tags", shown["tag_baseline"], None, True))
        return Answer(
            "heads", pair, sentence, f"{shown['relation']} arcs found (DepAcc)", marks, "heads"
        )

    def methods(self) -> list[Statement]:
        has_tags = any(
            heads_of(self, pair)["tag_baseline"].notna().any() for pair in self.grid.pairs
        )
        tags = " and with its commonest rule on gold tags" if has_tags else ""
        text = (
            "Single heads were ranked on the selection data, and compared on the test data with "
            f"each relation's commonest offset{tags}."
        )
        return [Statement(text)]

    def panels(self) -> list[Panel]:
        files = {
            f"{self.language_name(pair.language)}, {pair.model}": embedded(
                self.layout.head_table(*pair), f"heads-{pair.language}-{pair.model}.tsv"
            )
            for pair in self.grid.pairs
        }
        parts = {"head_grid": head_grid(self), "files": files}
        return [
            Panel(
                "heads",
                "Which heads",
                render_template("head_grid.html", "treelens.analyses.heads", **parts),
            )
        ]
