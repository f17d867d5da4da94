"""The best heads, in words, as a table and as the report's grid."""

from collections.abc import Iterator

from treelens.analyses.heads.grid_panel import head_grid
from treelens.analyses.heads.result import HEAD_COLUMNS, head_cells
from treelens.analyses.heads.run import commonest_best_heads
from treelens.analyses.heads.table_file import heads_of
from treelens.report.findings import Findings, Panel
from treelens.report.table import Cell, Table, listed
from treelens.report.templating import render_template

_NAMED_RELATIONS = ("nsubj", "obj", "amod", "subj", "comp:obj", "mod")
_IN_THE_ANSWER, _IN_THE_TABLE = 3, 12


class HeadFindings(Findings):
    def answer(self) -> Iterator[str]:
        for pair in [self.focus] if self.grid.is_papers else self.grid.pairs:
            every = heads_of(self, pair)
            best = commonest_best_heads(every, len(every))
            named = [name for name in _NAMED_RELATIONS if name in best.index] or list(best.index)
            found = []
            for row in best.loc[named[:_IN_THE_ANSWER]].query("arcs > 0").to_dict("records"):
                lead = "against" if row["beats_position"] else "not surely above"
                found.append(
                    f"layer {row['layer']}, head {row['head']} for {row['relation']} (DepAcc "
                    f"{row['depacc']:.1f}, {lead} {row['baseline']:.1f} by position)"
                )
            if found:
                yield f"In {pair.language}, the best heads of {pair.model} are {listed(found)}."

    def panels(self) -> list[Panel]:
        grid = head_grid(self)
        html = render_template("head_grid.html", "treelens.analyses.heads", head_grid=grid)
        return [Panel("heads", "Which heads", html)]


def study_heads(run: Findings) -> Table:
    rows: list[list[Cell]] = []
    notes = {}
    for pair in run.grid.pairs:
        for row in commonest_best_heads(heads_of(run, pair), _IN_THE_TABLE).to_dict("records"):
            place = [row[key] for key in ("relation", "direction", "layer", "head")]
            rows.append([*pair, *place, *head_cells(row)])
            notes[f"{pair.language}: {row['sentences']:,} sentences, {row['words']:,} words"] = True
    rows.sort(key=lambda row: (run.grid.languages.index(str(row[0])), row[2]))
    columns = ["Language", "Model", "Relation", "Direction", "Layer", "Head", *HEAD_COLUMNS]
    note = f"Scored on {'; '.join(notes)}. Every head is in {run.layout.root}/heads/."
    return Table(columns, rows, note)
