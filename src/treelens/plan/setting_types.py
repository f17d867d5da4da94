"""Types for an analysis's settings. Each carries its part of the config's schema."""

from typing import Annotated, Any

from treelens.plan.settings import packaged_schema

COUNT = {"type": "integer", "minimum": 1}
_TREEBANK = packaged_schema()["$defs"]["treebank"]

Text = Annotated[str, {"type": "string"}]
Names = Annotated[list[str], {"type": "array", "items": {"type": "string"}, "uniqueItems": True}]
Count = Annotated[int, COUNT]
Limit = Annotated[int | None, COUNT | {"type": ["integer", "null"]}]
Treebanks = Annotated[dict[str, Any], {"type": "object", "additionalProperties": _TREEBANK}]
