"""Each condition's mean over its seeds, and the gaps between conditions, as rows of scores."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import combinations

import numpy as np

from treelens.report.findings import Measure
from treelens.scores.rows import Row
from treelens.stats.bootstrap import RESAMPLES
from treelens.stats.estimate import Estimate
from treelens.stats.gaps import Gap
from treelens.stats.seeds import condition_gap, condition_mean, describe_gap

# The interval of a single model's score is about this many standard errors wide.
_WIDTH = 3.92


def condition_rows(
    measures: Iterable[Measure], conditions: Mapping[str, Sequence[str]]
) -> Iterator[Row]:
    """A row's `subset` is the measure, its `label` a condition, and its `source` the other one."""
    grouped: dict[tuple[str, str, int | None], dict[str, Estimate]] = defaultdict(dict)
    for setup, title, score, step in measures:
        grouped[setup.language, title, step][setup.model] = score
    for (language, title, step), scores in grouped.items():
        shared = Row(
            experiment="conditions", language=language, model="", subset=title, metric="percent"
        )
        shared |= Row() if step is None else Row(step=step)
        seeds = {
            name: [scores[key] for key in keys if key in scores]
            for name, keys in conditions.items()
        }
        seeds = {name: own for name, own in seeds.items() if own}
        for name, own in seeds.items():
            values, means = (
                [each.value for each in own],
                np.mean([list(each) for each in own], axis=0),
            )
            value, low, high = condition_mean(values, Estimate(*means.tolist()))
            yield shared | Row(method="mean", label=name, value=value, low=low, high=high)
            yield from (
                shared | Row(method="seed", label=name, seed=n, value=v)
                for n, v in enumerate(values)
            )
        for a, b in combinations(seeds, 2):
            values_a, values_b = ([each.value for each in seeds[name]] for name in (a, b))
            gap = condition_gap(values_a, values_b, _over_items(seeds[a], seeds[b]))
            gap = gap.among(math.comb(len(seeds), 2))
            value, low, high = gap.in_points
            verdict = describe_gap(a, b, gap, (len(values_a), len(values_b)))
            named = shared | Row(method="difference", label=a, source=b, verdict=verdict)
            yield named | Row(value=value, low=low, high=high)
            yield named | Row(metric="p", value=gap.p)


def _over_items(first: Sequence[Estimate], second: Sequence[Estimate]) -> Gap:
    """Paired where the scores keep their resamples.

    Else the pairing is ignored, which is cautious.
    """
    value = float(
        np.mean([each.value for each in first]) - np.mean([each.value for each in second])
    )
    samples = [[getattr(each, "replicates", None) for each in side] for side in (first, second)]
    if all(each is not None for side in samples for each in side):
        error = np.nanstd(
            np.mean(np.array(samples[0]), axis=0) - np.mean(np.array(samples[1]), axis=0)
        )
    else:
        error = math.hypot(
            *(
                np.mean([(each.high - each.low) / _WIDTH for each in side])
                for side in (first, second)
            )
        )
    return Gap(value, float(error), RESAMPLES)
