"""Writing the attention of the position-only control."""

from treelens.jobs.shards import read_shard
from treelens.signals.position import POSITION_MODEL, positional_attention
from treelens.signals.store import write_store
from treelens.signals.word_attention import Coverage


def write_positional_shard(treebank: str, shard: int, shards: int, target: str) -> None:
    sentences = read_shard(treebank, shard, shards)
    coverage = [Coverage(len(words), len(words), 0, False) for words in sentences]
    attention = enumerate(positional_attention(len(words)) for words in sentences)
    write_store(target, POSITION_MODEL, sentences, coverage, attention)
