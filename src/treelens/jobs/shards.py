"""Reading one shard of a treebank."""

from treelens.treebank.reader import read_treebank


def read_shard(treebank: str, shard: int, shards: int) -> list[list[str]]:
    """The words of the `shard`-th consecutive part, counted from 1."""
    sentences = read_treebank(treebank)
    start, stop = (len(sentences) * edge // shards for edge in (shard - 1, shard))
    return [sentence.words for sentence in sentences[start:stop]]
