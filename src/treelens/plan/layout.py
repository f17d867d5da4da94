"""The paths of a run's files, and what each is made from."""

import math
from functools import cache
from pathlib import Path
from typing import Any

from treelens.errors import TreelensError
from treelens.plan.checkpoints import resolve_series, split_key
from treelens.plan.grid import Grid
from treelens.plan.sources import Source, resolve_sources, sentence_lengths
from treelens.plan.trials import EVALUATION, RANDOM_SUFFIX, Pair, Selection, Trial, role_of
from treelens.registry import find_signal
from treelens.signals.model_files import content_digest

SELECTION = "{language}/{model}/{method}/size{size}-heads{heads}-seed{seed}"
MULTILINGUAL = "multilingual"


def suffix_of_test(test: str) -> str:
    """Empty for the evaluation treebank."""
    return "" if test == EVALUATION else f".{role_of(test)}"


def test_of_suffix(suffix: str) -> str:
    return suffix.removeprefix(".test-") or EVALUATION


class Layout:
    def __init__(self, grid: Grid) -> None:
        self.grid = grid
        self.settings = grid.settings
        self.root: str = grid.settings["results"].rstrip("/")
        self.sources = cache(self._sources)
        self.lengths = cache(self._lengths)
        self.series = cache(lambda key: resolve_series(key, self.settings["models"][key]))

    def treebank(self, language: str, role: str, kind: str = "conllu") -> str:
        """`kind` is conllu, modified.conllu, or json for its provenance."""
        return f"{self.root}/data/{language}/{role}.{kind}"

    def download(self, name: str) -> str:
        return f"{self.root}/downloads/{name}"

    def model(self, model: str) -> str:
        return f"{self.root}/models/{model.removesuffix(RANDOM_SUFFIX)}.json"

    def store_shard(
        self,
        language: str,
        model: str,
        role: str,
        shard: object,
        of: object,
        signal: str = "attention",
    ) -> str:
        return f"{self.root}/{signal}/{language}/{model}/{role}-{shard}of{of}.{signal}"

    def store(self, pair: Pair, role: str, signal: str = "attention") -> list[str]:
        """Every shard of each of the signal's parts."""
        count = self._shards(pair.language, role)
        return [
            self.store_shard(*pair, role, shard, count, part)
            for part in find_signal(signal).stored_as
            for shard in range(1, count + 1)
        ]

    def parser(self, selection: Selection | None = None) -> str:
        """Without an argument, the pattern with its wildcards; likewise `trees`."""
        name = SELECTION.format(**selection._asdict()) if selection else SELECTION
        return f"{self.root}/parsers/{name}.json"

    def trees(self, trial: Trial | None = None) -> str:
        name = SELECTION + "/{decoder}-{root}{test}.conllu"
        if trial:
            name = name.format(**trial.columns, test=suffix_of_test(trial.test))
        return f"{self.root}/trees/{name}"

    def multilingual_parser(self) -> str:
        return f"{self.root}/parsers/{MULTILINGUAL}.json"

    def starting_parser(self, language: str) -> list[str]:
        """The file that the language's `from` names, if any. Another rule may still make it."""
        given = self.settings["languages"][language].get("from")
        if given is None or given.startswith(f"{self.root}/"):
            return [given] if given else []
        from treelens.parsers.storage import locate_parser  # slow to import

        return [str(locate_parser(given))]

    def preset(self, name: str) -> str:
        return f"{self.root}/presets/{name}.json"

    def span_shard(self, language: str, model: str, kind: str, shard: object) -> str:
        return f"{self.root}/reducibility/{language}/{model}/{kind}-{shard}.json"

    def span_shards(self, pair: Pair, kind: str) -> list[str]:
        shards = range(1, self.settings["reducibility"]["shards"] + 1)
        return [self.span_shard(*pair, kind, shard) for shard in shards]

    def reducibility_trees(self, language: str, model: str, name: str) -> str:
        return f"{self.root}/trees/{language}/{model}/reducibility/{name}.conllu"

    def scores(self, language: str, model: str, experiment: str, test: str = EVALUATION) -> str:
        return f"{self.root}/scores/{language}/{model}/{experiment}{suffix_of_test(test)}.json"

    def head_map(self, language: str, model: str) -> str:
        """Each head's DepAcc on the selection data, as ensembles see it."""
        return f"{self.root}/heads/{language}/{model}.json"

    def head_table(self, language: str, model: str) -> str:
        """What `treelens heads` writes."""
        return f"{self.root}/heads/{language}/{model}.tsv"

    def checkpoint_heads(self, language: str, model: str, step: object) -> str:
        return f"{self.root}/checkpoints/{language}/{model}/heads-{step}.tsv"

    def all_scores(self) -> list[str]:
        grid = self.grid
        tested = [(pair, test) for pair in grid.scored_pairs for test in grid.tests(pair.language)]
        return [
            *(self.scores(*pair, "trees", test) for pair, test in tested),
            *(self.scores(*pair, "depacc", test) for pair, test in tested),
            *(self.scores(*pair, "diagnosis") for pair in grid.pairs if grid.is_papers),
            *(self.scores(*p, "transfer") for p in grid.multilingual if grid.transfer_sources),
            *(self.scores(*pair, "reducibility") for pair in grid.reducibility),
        ]

    def roles(self, language: str) -> list[str]:
        return ["selection", *map(role_of, self.grid.tests(language))]

    def all_treebanks(self) -> list[tuple[str, str]]:
        roles = [(code, role) for code in self.grid.languages for role in self.roles(code)]
        extra = ((pair.language, "reducibility") for pair in self.grid.reducibility)
        return list(dict.fromkeys([*roles, *extra]))

    def all_models(self) -> list[str]:
        return list(dict.fromkeys(p.model for p in (*self.grid.pairs, *self.grid.reducibility)))

    def all_presets(self) -> list[str]:
        names = self.grid.languages if "weighted" in self.grid.methods else []
        return [*names, MULTILINGUAL] if self.grid.transfer_sources else names

    def treebank_settings(self, language: str, role: str) -> dict[str, Any]:
        if language not in self.settings["languages"]:
            raise TreelensError(f"unknown language {language!r}: add it to the config")
        own = self.settings["languages"][language]
        if role == "reducibility":
            return self.settings["reducibility"]["treebanks"].get(language, own["evaluation"])
        name = role.removeprefix("test-")
        if role != name and name not in own.get("test_sets", ()):
            raise TreelensError(f"unknown test set {name!r}: add it to the config")
        return own[role] if role == name else own["test_sets"][name]

    def stated_scheme(self, language: str, role: str) -> str | None:
        """Reducibility reads no labels, so any will do for it."""
        return (
            "sud" if role == "reducibility" else self.settings["languages"][language].get("scheme")
        )

    def sentence_limit(self, language: str, role: str) -> int | None:
        limits = [self.treebank_settings(language, role).get("sentences")]
        limits.append(self.grid.pool(language) if role == "selection" else None)
        return min(filter(None, limits), default=None)

    def _sources(self, language: str, role: str) -> list[Source]:
        treebank = self.treebank_settings(language, role)
        return resolve_sources(treebank, language, self.settings["ud_dir"])

    def source_paths(self, language: str, role: str) -> list[str]:
        sources = self.sources(language, role)
        return [self.download(s.name) if s.is_ud else str(s.local) for s in sources]

    def ud_source(self, name: str) -> Source:
        every = (source for treebank in self.all_treebanks() for source in self.sources(*treebank))
        return next(source for source in every if source.name == name)

    def _shards(self, language: str, role: str) -> int:
        if given := self.treebank_settings(language, role).get("shards"):
            return int(given)
        return max(
            1, math.ceil(len(self.lengths(language, role)) / self.settings["shard_sentences"])
        )

    def _lengths(self, language: str, role: str) -> list[int]:
        """Of the sentences that will be used. A file that is still to be downloaded has none."""
        files = [source.local for source in self.sources(language, role) if source.local]
        lengths = [length for file in files for length in sentence_lengths(file)]
        return lengths[: self.sentence_limit(language, role)]

    def model_settings(self, model: str) -> dict[str, Any]:
        key, step = split_key(model.removesuffix(RANDOM_SUFFIX))
        if key not in self.settings["models"]:
            raise TreelensError(f"unknown model {key!r}: add it to the config")
        return self.settings["models"][key] if step is None else self.series(key)[step]

    def model_identity(self, model: str) -> dict[str, Any]:
        """What its results depend on: for a local folder, also the content of its files."""
        own = self.model_settings(model)
        folder = Path(own["name"]).expanduser()
        keys = ("name", "revision", "trust_remote_code", "precision")
        digest = content_digest(folder) if folder.is_dir() else None
        return {"spec": {key: own[key] for key in keys if key in own}, "files": digest}
