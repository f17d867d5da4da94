"""A paragraph on the run's methods, ready for a paper, and its references."""

from treelens.machine import treelens_version
from treelens.plan.analyses import included
from treelens.plan.home import HOME
from treelens.plan.paradigms import known_paradigms
from treelens.plan.trials import PROBES
from treelens.report.provenance import models_used, treebanks_used, versions
from treelens.report.run_data import RunData
from treelens.scores.bootstrap import RESAMPLES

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
_CONTROLS = {
    "random": "a randomly initialised copy of each model",
    "position": "heads that know only position",
}
_CITED_AS = {
    "limisiewicz2020": "Limisiewicz et al., 2020",
    "rosa2019": "Rosa and Mareček, 2019",
    "nivre2020": "Nivre et al., 2020",
    "gerdes2018": "Gerdes et al., 2018",
    "hewitt2019": "Hewitt and Manning, 2019",
    "mullereberstein2022": "Müller-Eberstein et al. (2022)",
    "warstadt2020": "Warstadt et al., 2020",
}


def methods_paragraph(run: RunData) -> str:
    grid, found = run.grid, versions()
    models = [
        f"{own['name']} ("
        + (f"revision {own['revision'][:8]}" if own["revision"] else f"file digest {own['files']}")
        + f", {own['precision']})"
        for own in models_used(run.layout).values()
    ]
    packages = ", ".join(
        f"{n} {found[n]}" for n in ("transformers", "torch") if found[n][0].isdigit()
    )
    methods = [
        _METHODS.get(name, f"the method {name}").format(heads=grid.heads) for name in grid.methods
    ]
    sentences = [
        f"We analysed {', '.join(models)} with treelens {found['treelens']}"
        + (f" ({packages})." if packages else "."),
        "Attention was summed over the pieces of the word attended to and averaged over those of "
        "the attending word, without special tokens.",
        *(_on_data(run, language) for language in grid.languages),
        f"Trees were built from {'; '.join(methods)}.",
    ]
    if any(grid.is_modified(language, "ensembles") for language in grid.languages):
        sentences.append(
            "On UD, ensembles were selected and their dependency accuracy was measured with "
            "copulas, expletives and coordination modified; all trees were scored unmodified."
        )
    if any(map(run.is_causal, grid.pairs)):
        sentences.append(
            "In causal models, heads and baselines were scored only on arcs whose attending word "
            "is the later one."
        )
    if controls := [_CONTROLS[name] for name in run.settings["controls"]]:
        sentences.append(f"As controls we ran the same methods on {' and on '.join(controls)}.")
    if grid.reducibility:
        layers = ", ".join(map(str, run.settings["reducibility"]["layers"]))
        sentences.append(f"Reducibility (Rosa and Mareček, 2019) was measured on layers {layers}.")
    ran = included(run.layout)
    if "probes" in ran and not grid.configured_probes:
        sentences.append(f"We also fitted {'; '.join(_METHODS[own] for own in PROBES)}.")
    if "checkpoints" in ran:
        sentences.append("For training checkpoints, heads were selected anew at each step.")
    if "ablation" in ran:
        own = run.settings["ablation"]
        source = " (Warstadt et al., 2020)" if known_paradigms().keys() & own["paradigms"] else ""
        sentences.append(
            f"We zeroed the output of each relation's {own['top']} best heads and scored minimal "
            f"pairs{source}, against {own['controls']} sets of random heads from the same layers."
        )
    sentences.append(
        "Scores include punctuation. Intervals are 95% bootstrap intervals from "
        f"{RESAMPLES:,} resamples of the test sentences, paired for differences."
    )
    return " ".join(sentences)


def _on_data(run: RunData, language: str) -> str:
    parts = {}
    for own in treebanks_used(run.layout):
        if own["language"] == language and own["role"] != "reducibility":
            count = (
                min(own["sentences"], run.grid.size)
                if own["role"] == "selection"
                else own["sentences"]
            )
            parts[own["role"]] = (
                f"{count:,} sentences of {' and '.join(f['file'] for f in own['files'])}"
            )
    scheme = (
        "UD; Nivre et al., 2020"
        if run.grid.scheme(language) == "ud"
        else "SUD; Gerdes et al., 2018"
    )
    selection = parts.pop("selection")
    tests = " and on ".join(parts.values())
    return f"For {language} ({scheme}) we selected on {selection} and tested on {tests}."


def bibtex(run: RunData, methods: bool = True) -> str:
    """The entries of treelens and the data; with `methods`, of all else that is cited too."""
    text = methods_paragraph(run)
    keys = [key for key, name in _CITED_AS.items() if name in text]
    keys = keys if methods else [key for key in keys if key in ("nivre2020", "gerdes2018")]
    entries = (HOME / "resources/references.bib").read_text(encoding="utf-8").strip().split("\n\n")
    cited = [entry for entry in entries if entry.partition("{")[2].partition(",")[0] in keys]
    own = f"@software{{treelens,\n  title = {{treelens}},\n  version = {{{treelens_version()}}}\n}}"
    return "\n\n".join([own, *cited]) + "\n"
