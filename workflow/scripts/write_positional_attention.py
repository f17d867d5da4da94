"""Store one shard of the attention of heads that know only position."""

from typing import TYPE_CHECKING, cast

from treelens.models.position import PositionControl, position_model
from treelens.plan.job import running
from treelens.store.features import store_signal

if TYPE_CHECKING:
    from treelens.models.model import Model

with running(snakemake) as job:  # type: ignore[name-defined]
    control = cast("Model", PositionControl(position_model(job.params.causal)))
    store_signal(control, "attention", job.words_of_shard(), job.output)
