"""The decoders, by name."""

from treelens.conventions import Floats, Ints
from treelens.errors import TreelensError

DECODERS = ("mst", "projective")


def check_decoder(decoder: str) -> None:
    if decoder not in DECODERS:
        raise TreelensError(f"unknown decoder {decoder!r}: use {' or '.join(DECODERS)}")


def decode(scores: Floats, decoder: str, root: int | None = None) -> Ints:
    check_decoder(decoder)
    # Imported here, since numba takes a while to load.
    if decoder == "mst":
        from treelens.parsing.decoding.spanning import spanning_tree

        return spanning_tree(scores, root)
    from treelens.parsing.decoding.projective import projective_tree

    return projective_tree(scores, root)
