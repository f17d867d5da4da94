"""A language's name, for pages that people read."""

import re
from collections.abc import Mapping
from typing import Any


def language_name(settings: Mapping[str, Any], code: str) -> str:
    """Its `name` in the config, or else its ISO 639 name, with what follows a hyphen in its key."""
    import pycountry

    if name := settings["languages"].get(code, {}).get("name"):
        return name
    first, *rest = re.split("[-_]", code, maxsplit=1)
    known = (
        pycountry.languages.get(**{f"alpha_{len(first)}": first}) if len(first) in (2, 3) else None
    )
    if known is None:
        return code
    return " ".join([known.name.partition(" (")[0], *(f"({part})" for part in rest)])
