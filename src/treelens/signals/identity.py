"""Which model is asked for, and which one was loaded."""

from dataclasses import dataclass

from treelens.defaults import PRECISION


@dataclass(frozen=True)
class ModelSpec:
    """A Hugging Face name or a local folder. With `random_seed`, its untrained copy."""

    name: str
    revision: str | None = None
    trust_remote_code: bool = False
    precision: str = PRECISION
    random_seed: int | None = None


@dataclass(frozen=True)
class ModelInfo:
    """What stored files record of a model. `fingerprint` follows its weights, not its name."""

    name: str
    revision: str | None
    fingerprint: str
    layers: int
    heads: int
    causal: bool
    random_seed: int | None = None

    def locate(self, index: int) -> tuple[int, int]:
        """The (layer, head) of a head counted through all layers."""
        return divmod(int(index), self.heads)

    def index(self, layer: int, head: int) -> int:
        if not (0 <= layer < self.layers and 0 <= head < self.heads):
            raise ValueError(
                f"{self.name} has no head ({layer}, {head}): it has {self.layers} layers of "
                f"{self.heads} heads, counted from 0"
            )
        return layer * self.heads + head
