# In: attention, states and probes' trees. Out: rows of scores for the probes, and for each layer.


use rule evaluate_trees as evaluate_probes with:
    input:
        treebank=layout.treebank("{language}", "evaluation"),
        store=store_of("evaluation"),
        parsers=lambda w: [layout.parser(trial.selection) for trial in probe_trials(w)],
        trees=lambda w: list(map(layout.trees, probe_trials(w))),
    output:
        layout.scores("{language}", "{model}", "probes"),
    log:
        log_file("evaluate_probes/{language}/{model}"),
    benchmark:
        benchmark_file("evaluate_probes/{language}/{model}")
    params:
        columns=lambda w: pair_of(w)._asdict(),
        trials=lambda w: [trial.columns for trial in probe_trials(w)],
        scheme=scheme_of,
        with_chains=False,
        code=code_hash("jobs.evaluation"),


rule score_layers:
    input:
        selection=layout.treebank("{language}", "selection"),
        selection_store=store_of("selection", "both"),
        treebank=layout.treebank("{language}", "evaluation"),
        store=store_of("evaluation", "both"),
    output:
        layout.scores("{language}", "{model}", "layers"),
    log:
        log_file("score_layers/{language}/{model}"),
    benchmark:
        benchmark_file("score_layers/{language}/{model}")
    conda:
        "../../envs/analysis.yaml"
    threads: one_cpu
    resources:
        mem_mb=scaled(1000, 1),
        runtime=scaled(10, 0.03),
    params:
        size=grid.size,
        probes=["structural"] if grid.configured_probes == ["structural"] else ["bilinear"],
        scheme=scheme_of,
        code=code_hash("jobs.layers", "methods.bilinear", "methods.structural", "methods.tree"),
    script:
        "../scripts/score_layers.py"


rule probes:
    input:
        item_files(catalogue.SECTIONS["Hidden states"]),
