"""The languages, models, controls and test sets of a run."""

from functools import cached_property

from treelens.errors import TreelensError
from treelens.plan.settings import Settings
from treelens.plan.trials import (
    CAUSAL_POSITION,
    EVALUATION,
    NONCE_SUFFIX,
    POSITION,
    RANDOM_SUFFIX,
    Pair,
    Selection,
    Setting,
    Trial,
    method_of,
    usual_root,
)


class Grid:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.is_papers: bool = settings["papers"]
        self.size: int = settings["selection_sentences"]
        self.heads: int = settings["ensemble_size"]
        self.methods: list[str] = list(dict.fromkeys(["ensembles", *settings["methods"]]))
        # These two also get learning curves, and controls in every language.
        self.curve_methods = [m for m in self.methods if m in ("ensembles", "weighted")]
        self.pairs = [
            Pair(language, model)
            for language in settings["only_languages"] or settings["languages"]
            for model in settings["languages"][language]["models"]
            if self.allows(model)
        ]
        if not self.pairs:
            raise TreelensError("config: only_languages and only_models leave nothing to run")
        self.focus = self.pairs[0]
        self.languages = list(dict.fromkeys(pair.language for pair in self.pairs))

    def allows(self, model: str) -> bool:
        return model in (self.settings["only_models"] or [model])

    @cached_property
    def across_languages(self) -> list[Pair]:
        """Each language with the multilingual model, or failing that with its first."""
        shared = self.settings["multilingual"]["model"]
        return [
            Pair(language, shared)
            if (language, shared) in self.pairs
            else self.first_pair(language)
            for language in self.languages
        ]

    def pairs_of(self, language: str) -> list[Pair]:
        return [pair for pair in self.pairs if pair.language == language]

    def first_pair(self, language: str) -> Pair:
        return self.pairs_of(language)[0]

    @property
    def answered_pairs(self) -> list[Pair]:
        """Those that the top of the report speaks of."""
        return [self.focus] if self.is_papers else self.pairs

    @property
    def rival_languages(self) -> list[str]:
        """Those that have more than one model."""
        return [language for language in self.languages if len(self.pairs_of(language)) > 1]

    @cached_property
    def multilingual(self) -> list[Pair]:
        """Those that are compared across languages, which takes UD's labels in each."""
        shared = self.settings["multilingual"]["model"]
        return [p for p in self.pairs if p.model == shared and self.scheme(p.language) == "ud"]

    @cached_property
    def transfer_sources(self) -> list[Pair]:
        sources = [
            p for p in self.multilingual if p.language in self.settings["multilingual"]["sources"]
        ]
        return sources if "weighted" in self.methods and len(self.multilingual) > 1 else []

    def control(self, pair: Pair, name: str, causal: bool) -> Pair:
        """The position control is masked as the model is."""
        position = CAUSAL_POSITION if causal else POSITION
        models = {"random": pair.model + RANDOM_SUFFIX, "nonce": pair.model + NONCE_SUFFIX}
        return pair._replace(model=models.get(name, position))

    def controls(self, pair: Pair) -> list[Pair]:
        """Only loading a model shows whether it is causal; unless the config says, both are run."""
        stated = self.settings["models"][pair.model].get("causal")
        kinds = (False, True) if stated is None else (stated,)
        names = self.settings["controls"]
        found = (self.control(pair, name, causal) for name in names for causal in kinds)
        return list(dict.fromkeys(found))

    @cached_property
    def scored_pairs(self) -> list[Pair]:
        controls = (control for pair in self.pairs for control in self.controls(pair))
        return list(dict.fromkeys([*self.pairs, *controls]))

    def scheme(self, language: str) -> str:
        return self.settings["languages"][language].get("scheme", "ud")

    def tests(self, language: str) -> list[str]:
        return [EVALUATION, *self.settings["languages"][language].get("test_sets", ())]

    def pool(self, language: str) -> int:
        """How many selection sentences the language needs."""
        curve = (
            self.settings["curves"]["selection_sizes"] if language == self.focus.language else []
        )
        return max([self.size, *self.settings["grid"]["selection_sizes"], *curve])

    def headline(self, pair: Pair, method: str, heads: int | None = None) -> Selection:
        heads = (heads or self.heads) if method_of(method).has_ensemble_size else 0
        return Selection(*pair, method, self.size, heads, 0)

    def trials_of(self, pair: Pair, setting: Setting, test: str = EVALUATION) -> list[Trial]:
        """A selection smaller than the headline one is sampled once for each seed."""
        method, size = setting.method, setting.size or self.size
        if pair.model in (POSITION, CAUSAL_POSITION) and method_of(method).signal != "attention":
            return []
        selection = self.headline(pair, method, setting.heads)._replace(size=size)
        root = setting.root or usual_root(method)
        seeds = self.settings["grid"]["seeds"] if size < self.size else [0]
        return [Trial(selection._replace(seed=seed), setting.decoder, root, test) for seed in seeds]
