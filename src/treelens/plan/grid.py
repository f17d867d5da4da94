"""Which parsers a run selects, and how it decodes with each."""

from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from treelens.errors import TreelensError
from treelens.plan.settings import Settings

POSITION = "position"
RANDOM_SUFFIX = "-random"
# The small selection that the paper's Table 3 and the targets for better trees both use.
SMALL_SELECTION = 20
# Ensembles selected on unmodified UD, and the rows of Table 3 that use no labels.
ORIGINAL, UNLABELLED, SINGLE_HEAD = "original", "unlabelled", ("single-p2d", "single-d2p")
_WITH_ENSEMBLE_SIZE = ("ensembles", "rooted", ORIGINAL, UNLABELLED)


class Pair(NamedTuple):
    language: str
    model: str


class Selection(NamedTuple):
    """`heads` is 0 for a method that has no ensemble size."""

    language: str
    model: str
    method: str
    size: int
    heads: int
    seed: int


class Decoding(NamedTuple):
    """`decoder` may be `recorded`, for the parser's own; `root` is `gold` or `free`."""

    selection: Selection
    decoder: str
    root: str


class Grid:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.size: int = settings["selection_sentences"]
        self.heads: int = settings["ensemble_size"]
        self.methods: list[str] = ["ensembles", *settings["methods"]]
        # These two also get learning curves, and controls in every language.
        self.curve_methods = [m for m in self.methods if m in ("ensembles", "weighted")]
        self.pairs = [
            Pair(language, model)
            for language in settings["only_languages"] or settings["languages"]
            for model in settings["languages"][language]["models"]
            if self._allows(model)
        ]
        if not self.pairs:
            raise TreelensError("config: only_languages and only_models leave nothing to run")
        self.focus = self.pairs[0]
        self.languages = list(dict.fromkeys(pair.language for pair in self.pairs))

    def _allows(self, model: str) -> bool:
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

    def first_pair(self, language: str) -> Pair:
        return next(pair for pair in self.pairs if pair.language == language)

    @cached_property
    def multilingual(self) -> list[Pair]:
        return [pair for pair in self.pairs if pair.model == self.settings["multilingual"]["model"]]

    @cached_property
    def transfer_sources(self) -> list[Pair]:
        sources = [
            p for p in self.multilingual if p.language in self.settings["multilingual"]["sources"]
        ]
        return sources if "weighted" in self.methods and len(self.multilingual) > 1 else []

    @cached_property
    def reducibility(self) -> list[Pair]:
        own = self.settings["reducibility"]
        return [
            Pair(language, model)
            for language in own["languages"]
            for model in own["models"]
            if language in (self.settings["only_languages"] or [language]) and self._allows(model)
        ]

    @cached_property
    def compared(self) -> list[Pair]:
        return [Pair(self.focus.language, model) for model in self.settings["compared_models"]]

    def controls(self, pair: Pair) -> dict[str, Pair]:
        models = {"random": pair.model + RANDOM_SUFFIX, "position": POSITION}
        return {name: Pair(pair.language, models[name]) for name in self.settings["controls"]}

    @cached_property
    def scored_pairs(self) -> list[Pair]:
        controls = (control for pair in self.pairs for control in self.controls(pair).values())
        return list(dict.fromkeys([*self.pairs, *controls]))

    def pool(self, language: str) -> int:
        """How many selection sentences the language needs."""
        curve = (
            self.settings["curves"]["selection_sizes"] if language == self.focus.language else []
        )
        return max([self.size, *self.settings["grid"]["selection_sizes"], *curve])

    def headline(self, pair: Pair, method: str, heads: int | None = None) -> Selection:
        heads = (heads or self.heads) if method in _WITH_ENSEMBLE_SIZE else 0
        return Selection(*pair, method, self.size, heads, 0)

    def samples(
        self, pair: Pair, method: str, size: int, heads: int | None = None
    ) -> list[Selection]:
        seeds = self.settings["grid"]["seeds"] if size < self.size else [0]
        return [self.headline(pair, method, heads)._replace(size=size, seed=seed) for seed in seeds]

    def decodings(self, pair: Pair) -> list[Decoding]:
        return list(dict.fromkeys(self._decodings(pair)))

    def _decodings(self, pair: Pair) -> Iterator[Decoding]:
        is_focus_control = pair in self.controls(self.focus).values()
        if pair not in self.pairs and not is_focus_control:
            for method in self.curve_methods:
                yield usual_decoding(self.headline(pair, method))
            return
        for method in self.methods:
            yield from map(usual_decoding, self._widened(pair, method))
        if pair != self.focus and not is_focus_control:
            return
        for root in ("gold", "free"):
            yield Decoding(self.headline(pair, "ensembles"), "projective", root)
        if "tree" in self.methods:
            yield Decoding(self.headline(pair, "tree"), "recorded", "gold")
        for method in self.curve_methods:
            for size in self.settings["curves"]["selection_sizes"]:
                if pair == self.focus or (size, method) == (SMALL_SELECTION, "weighted"):
                    yield from map(usual_decoding, self.samples(pair, method, size))
        if pair == self.focus:
            for method in SINGLE_HEAD:
                yield usual_decoding(self.headline(pair, method))
            for method in ("ensembles", UNLABELLED):
                yield from (usual_decoding(self.headline(pair, method, k)) for k in (1, self.heads))

    def _widened(self, pair: Pair, method: str) -> Iterator[Selection]:
        grid = self.settings["grid"]
        widen = pair in self.pairs
        for size in [self.size, *(grid["selection_sizes"] if widen else [])]:
            for heads in [self.heads, *(grid["ensemble_sizes"] if widen else [])]:
                yield from self.samples(pair, method, size, heads)

    def ensembles(self, pair: Pair) -> list[Selection]:
        """The selections whose DepAcc is measured."""
        found = [d.selection for d in self.decodings(pair) if d.selection.method == "ensembles"]
        if pair == self.focus:
            sizes = self.settings["curves"]["ensemble_sizes"]
            found += [self.headline(pair, "ensembles", heads) for heads in sizes]
            found.append(self.headline(pair, ORIGINAL))
        return list(dict.fromkeys(found))


def usual_decoding(selection: Selection) -> Decoding:
    """The paper's methods are given the gold root; the others find their own."""
    finds_root = selection.method in ("rooted", "tree", "weighted")
    return Decoding(selection, "recorded", "free" if finds_root else "gold")
