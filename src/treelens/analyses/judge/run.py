"""One model's answer to each item of some paradigms."""

import json
import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, cast

import numpy as np
import pandas as pd

from treelens.errors import Unanswerable
from treelens.grammar.intake import Intake
from treelens.grammar.minimal_pairs import MinimalPair
from treelens.grammar.sources import Items
from treelens.grammar.surprisal import span_surprisals
from treelens.grammar.syntaxgym import SuiteItem
from treelens.grammar.terms import TOO_LONG, PairPlan, encode
from treelens.progress import progress_bar
from treelens.store.cache import Arrays, cached

if TYPE_CHECKING:
    from treelens.models.model import Model

COLUMNS = (
    *("model", "paradigm", "item", "phenomenon", "sentence_good", "sentence_bad"),
    *("logprob_good", "logprob_bad", "margin", "correct", "left_out", "scoring", "pll", "start"),
)
NOT_CAUSAL = "a SyntaxGym item needs a causal model"
# Plans are dropped once they are scored, so that memory does not grow with the pairs.
_PAIRS_AT_ONCE, _PIECES_AT_ONCE = 1000, 10**6

Record = dict[str, Any]


@dataclass(frozen=True)
class Answers:
    """`frame` has a row for each item that was looked at. A scored one's `left_out` is empty."""

    name: str
    frame: pd.DataFrame
    scoring: str
    pll: str | None
    start: str | None
    words: int
    unknown_percent: float
    caveats: list[str]


def run(
    model: "Model",
    name: str,
    paradigms: Mapping[str, Items],
    scoring: str,
    pll: str,
    limit: int | None,
) -> Answers:
    """`limit` takes the first so many eligible items of each paradigm."""
    intake = Intake(model, scoring, pll)
    records: list[Record] = []
    waiting: list[tuple[Record, PairPlan]] = []
    pieces = 0
    total = sum(min(len(items), limit or len(items)) for items in paradigms.values())
    with progress_bar("judging", total, "pairs") as bar:
        for paradigm, items in paradigms.items():
            if isinstance(items[0], SuiteItem):
                records += _suite_records(intake, paradigm, cast(list[SuiteItem], items[:limit]))
                bar.update(len(items[:limit]))
                continue
            planned = intake.plans(cast(list[MinimalPair], items), limit)
            for number, (pair, plan) in enumerate(planned):
                records.append(_pair_record(paradigm, number, pair))
                if isinstance(plan, str):
                    records[-1]["left_out"] = plan
                    continue
                waiting.append((records[-1], plan))
                pieces += plan.pieces * (1 if model.info.causal else len(plan.good))
                if len(waiting) == _PAIRS_AT_ONCE or pieces > _PIECES_AT_ONCE:
                    _score(model, waiting, bar)
                    waiting, pieces = [], 0
        _score(model, waiting, bar)
    convention = {"scoring": scoring, "pll": None if model.info.causal else pll}
    frame = pd.DataFrame(records).assign(model=name, start=model.info.start, **convention)
    frame = frame.reindex(columns=list(dict.fromkeys([*COLUMNS, *frame.columns])))
    frame["correct"] = frame["correct"].astype("Int64")
    frame["left_out"] = frame["left_out"].astype(object).fillna("")
    counted = (intake.counts["words"], intake.unknown_percent, intake.caveats())
    return Answers(name, frame, scoring, convention["pll"], model.info.start, *counted)


def column_for(name: str) -> str:
    """Where a file's own column stands in the frame. Its `phenomenon` is ours."""
    return f"file_{name}" if name in COLUMNS and name != "phenomenon" else name


def _pair_record(paradigm: str, number: int, pair: MinimalPair) -> Record:
    record = {
        column_for(name): json.dumps(value) if isinstance(value, list | dict) else value
        for name, value in pair.columns.items()
    }
    phenomenon = pair.text("phenomenon") or pair.text("linguistics_term") or paradigm
    names = {"paradigm": paradigm, "item": number, "phenomenon": phenomenon}
    return record | names | {"sentence_good": pair.good, "sentence_bad": pair.bad}


def _score(model: "Model", waiting: Sequence[tuple[Record, PairPlan]], bar: Any) -> None:
    from treelens.grammar.probabilities import cache_prefix, log_probabilities

    plans = [plan for _, plan in waiting]

    def compute(missing: list[int]) -> Iterator[tuple[int, Arrays]]:
        groups = [[*plans[number].good, *plans[number].bad] for number in missing]
        return ((place, [values]) for place, values in log_probabilities(model, groups))

    for number, (values,) in cached(
        cache_prefix(model), len(plans), lambda n: plans[n][:2], compute
    ):
        record, plan = waiting[number]
        good, bad = (float(side.sum()) for side in np.split(values, [len(plan.good)]))
        record |= {"logprob_good": good, "logprob_bad": bad, "margin": good - bad}
        record["correct"] = int(good > bad)
        bar.update()


def _suite_records(intake: Intake, paradigm: str, items: Sequence[SuiteItem]) -> Iterator[Record]:
    """An item has several sentences, so it has no good and no bad one, but their regions."""
    model = intake.model
    if intake.scoring != "sentence":
        raise Unanswerable(
            f"{paradigm} is a SyntaxGym suite: its regions leave no choice of scoring"
        )
    for number, item in enumerate(items):
        record: Record = {"paradigm": paradigm, "item": number, "phenomenon": paradigm}
        record["item_number"] = item.number
        texts = {name: _joined(regions.values()) for name, regions in item.conditions.items()}
        lengths = (len(encode(model, text).ids) for text, _ in texts.values())
        if not model.info.causal or max(lengths) > model.tokenizer.window:
            yield record | {"left_out": TOO_LONG if model.info.causal else NOT_CAUSAL}
            continue
        found = span_surprisals(model, list(texts.values()), "word")
        bits = {
            name: dict(zip(regions, (np.nan_to_num(sums) / math.log(2)).tolist(), strict=True))
            for (name, regions), (sums, _) in zip(item.conditions.items(), found, strict=True)
        }
        intake.counts["words"] += sum(len(text.split()) for text, _ in texts.values())
        record["conditions"] = json.dumps({name: text for name, (text, _) in texts.items()})
        record |= {"region_bits": json.dumps(bits), "formula": item.formula.text}
        yield record | {"correct": int(item.formula.holds(bits))}


def _joined(regions: Iterable[str]) -> tuple[str, list[int]]:
    """With a space between any two, as in the published runs; and where each region ends."""
    text, ends = "", []
    for region in regions:
        text = f"{text} {region}".strip()
        ends.append(len(text))
    return text, ends
