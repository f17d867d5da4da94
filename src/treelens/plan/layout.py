"""The paths of a run's files, and what each is made from."""

import math
from functools import cache
from pathlib import Path
from typing import Any

from treelens.errors import TreelensError
from treelens.plan.grid import RANDOM_SUFFIX, Decoding, Grid, Pair, Selection
from treelens.plan.sources import Source, count_sentences, resolve_sources

SELECTION = "{language}/{model}/{method}/size{size}-heads{heads}-seed{seed}"
MULTILINGUAL = "multilingual"
SPAN_KINDS = ("words", "phrases")


class Layout:
    def __init__(self, grid: Grid) -> None:
        self.grid = grid
        self.settings = grid.settings
        self.root: str = grid.settings["results"].rstrip("/")
        self.sources = cache(self._sources)

    def treebank(self, language: str, role: str, kind: str = "conllu") -> str:
        """`kind` is conllu, modified.conllu, or json for its provenance."""
        return f"{self.root}/data/{language}/{role}.{kind}"

    def download(self, name: str) -> str:
        return f"{self.root}/downloads/{name}"

    def model(self, model: str) -> str:
        return f"{self.root}/models/{model.removesuffix(RANDOM_SUFFIX)}.json"

    def store_shard(self, language: str, model: str, role: str, shard: object, of: object) -> str:
        return f"{self.root}/attention/{language}/{model}/{role}-{shard}of{of}.attention"

    def store(self, pair: Pair, role: str) -> list[str]:
        count = self._shards(pair.language, role)
        return [self.store_shard(*pair, role, shard, count) for shard in range(1, count + 1)]

    def parser(self, selection: Selection | None = None) -> str:
        """Without an argument, the pattern with its wildcards; likewise `trees`."""
        name = SELECTION.format(**selection._asdict()) if selection else SELECTION
        return f"{self.root}/parsers/{name}.json"

    def trees(self, decoding: Decoding | None = None) -> str:
        name = SELECTION + "/{decoder}-{root}.conllu"
        if decoding:
            name = name.format(**decoding.selection._asdict(), **decoding._asdict())
        return f"{self.root}/trees/{name}"

    def multilingual_parser(self) -> str:
        return f"{self.root}/parsers/{MULTILINGUAL}.json"

    def preset(self, name: str) -> str:
        return f"{self.root}/presets/{name}.json"

    def span_shard(self, language: str, model: str, kind: str, shard: object) -> str:
        return f"{self.root}/reducibility/{language}/{model}/{kind}-{shard}.json"

    def span_shards(self, pair: Pair, kind: str) -> list[str]:
        shards = range(1, self.settings["reducibility"]["shards"] + 1)
        return [self.span_shard(*pair, kind, shard) for shard in shards]

    def reducibility_trees(self, language: str, model: str, name: str) -> str:
        return f"{self.root}/trees/{language}/{model}/reducibility/{name}.conllu"

    def scores(self, language: str, model: str, experiment: str) -> str:
        return f"{self.root}/scores/{language}/{model}/{experiment}.json"

    def head_map(self, language: str, model: str) -> str:
        return f"{self.root}/heads/{language}/{model}.json"

    def all_scores(self) -> list[str]:
        grid = self.grid
        return [
            *(self.scores(*pair, "trees") for pair in grid.scored_pairs),
            *(self.scores(*pair, "depacc") for pair in grid.pairs),
            *(self.scores(*pair, "diagnosis") for pair in grid.pairs),
            *(self.scores(*p, "transfer") for p in grid.multilingual if grid.transfer_sources),
            *(self.scores(*pair, "reducibility") for pair in grid.reducibility),
        ]

    def all_treebanks(self) -> list[tuple[str, str]]:
        roles = [
            (code, role) for code in self.grid.languages for role in ("selection", "evaluation")
        ]
        extra = ((pair.language, "reducibility") for pair in self.grid.reducibility)
        return list(dict.fromkeys([*roles, *extra]))

    def all_models(self) -> list[str]:
        return list(dict.fromkeys(p.model for p in (*self.grid.pairs, *self.grid.reducibility)))

    def all_presets(self) -> list[str]:
        names = self.grid.languages if "weighted" in self.grid.methods else []
        return [*names, MULTILINGUAL] if self.grid.transfer_sources else names

    def _treebank_settings(self, language: str, role: str) -> dict[str, Any]:
        if language not in self.settings["languages"]:
            raise TreelensError(f"unknown language {language!r}: add it to the config")
        own = self.settings["languages"][language]
        if role == "reducibility":
            return self.settings["reducibility"]["treebanks"].get(language, own["evaluation"])
        return own[role]

    def _sources(self, language: str, role: str) -> list[Source]:
        treebank = self._treebank_settings(language, role)
        return resolve_sources(treebank, language, self.settings["ud_dir"])

    def source_paths(self, language: str, role: str) -> list[str]:
        sources = self.sources(language, role)
        return [self.download(s.name) if s.is_ud else str(s.local) for s in sources]

    def ud_source(self, name: str) -> Source:
        every = (source for treebank in self.all_treebanks() for source in self.sources(*treebank))
        return next(source for source in every if source.name == name)

    def _shards(self, language: str, role: str) -> int:
        if given := self._treebank_settings(language, role).get("shards"):
            return int(given)
        # A treebank that is still to be downloaded counts as small.
        sentences = sum(count_sentences(s.local) for s in self.sources(language, role) if s.local)
        if role == "selection":
            sentences = min(sentences, self.grid.pool(language))
        return max(1, math.ceil(sentences / self.settings["shard_sentences"]))

    def model_settings(self, model: str) -> dict[str, Any]:
        """For a local folder, these include a stamp that changes with its files."""
        key = model.removesuffix(RANDOM_SUFFIX)
        if key not in self.settings["models"]:
            raise TreelensError(f"unknown model {key!r}: add it to the config")
        own = self.settings["models"][key]
        folder = Path(own["name"]).expanduser()
        files = sorted(folder.iterdir()) if folder.is_dir() else []
        stamp = [
            f"{p.name} {p.stat().st_size} {p.stat().st_mtime_ns}" for p in files if p.is_file()
        ]
        return {"spec": own, "stamp": stamp}
