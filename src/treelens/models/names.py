"""Labels and short names for several models."""

import os
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

Labelled = tuple[str | None, Any]


def labelled_models(given: Sequence[Any]) -> list[Labelled]:
    """Each model with its label, from such as `A=runs/a/seed1`. A folder's name may hold a `=`."""
    models: list[Labelled] = []
    for model in given:
        match = isinstance(model, str) and re.fullmatch(r"([^=/\\]+)=(.+)", model)
        is_labelled = match and not Path(model).expanduser().is_dir()
        models.append((match[1], match[2]) if match and is_labelled else (None, model))
    return models


def short_names(models: Sequence[Labelled]) -> list[str]:
    """A distinct name for each: its label, and as much of its path's end as tells it apart."""
    names = []
    for label, model in models:
        rivals = [_parts(other) for other_label, other in models if other_label == label]
        own = _parts(model)
        distinct = set(rivals)
        depths = range(1, max(map(len, rivals)) + 1)
        depth = next(n for n in depths if [parts[-n:] for parts in distinct].count(own[-n:]) == 1)
        tail = "/".join(own[-depth:])
        names.append(tail if label is None else label if len(rivals) == 1 else f"{label}/{tail}")
    return [
        name + (f" ({names[:place].count(name) + 1})" if name in names[:place] else "")
        for place, name in enumerate(names)
    ]


def _parts(model: Any) -> tuple[str, ...]:
    if not isinstance(model, str | os.PathLike):
        network = model[0] if isinstance(model, tuple | list) and model else None
        model = getattr(network, "name_or_path", "") or "model"
    return tuple(part for part in Path(model).parts if part not in ("/", "..")) or ("model",)
