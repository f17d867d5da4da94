"""How the Methods paragraph describes each way of building trees."""

from collections.abc import Iterable

from treelens.report.findings import Statement

_METHODS = {
    "ensembles": "ensembles of up to {heads} heads for each relation and direction (Limisiewicz et "
    "al., 2020), given the gold root",
    "rooted": "the same ensembles with heads for the root",
    "tree": "heads selected for the score of their trees",
    "weighted": "a supervised linear probe over the log attention of all heads",
    "structural": "a structural probe on hidden states (Hewitt and Manning, 2019), labelled as by "
    "Müller-Eberstein et al. (2022)",
    "bilinear": "a bilinear probe on hidden states",
    "combined": "the product of the bilinear probe and the probe over attention",
}
_CITES = {"ensembles": ["limisiewicz2020"], "structural": ["hewitt2019", "mullereberstein2022"]}


def on_methods(opening: str, names: Iterable[str], heads: int) -> Statement:
    texts = [_METHODS.get(name, f"the method {name}").format(heads=heads) for name in names]
    cites = [key for name in names for key in _CITES.get(name, ())]
    return Statement(f"{opening} {'; and '.join(texts)}.", cites)
