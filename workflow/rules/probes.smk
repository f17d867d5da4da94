# In: attention, states and probes' trees. Out: rows of scores for the probes, and for each layer.

from treelens.analyses.probes import plan as probe_plan

probe_trials = lambda w: probe_plan.probe_trials(grid, setup_of(w))


rule evaluate_probes:
    input:
        corpora("test"),
        parsers=lambda w: [layout.parser(trial.selection) for trial in probe_trials(w)],
        trees=lambda w: list(map(layout.trees, probe_trials(w))),
    output:
        layout.scores("{language}", "{model}", "probes"),
    log:
        log_file("evaluate_probes/{language}/{model}"),
    benchmark:
        benchmark_file("evaluate_probes/{language}/{model}")
    conda:
        CPU_ENV
    threads: one_cpu
    resources:
        **READS_A_STORE,
    params:
        code=code_of("evaluate_probes"),
        trials=lambda w: [trial.columns for trial in probe_trials(w)],
        test="evaluation",
        scheme=scheme_of,
    script:
        "../scripts/evaluate_probes.py"


rule score_layers:
    input:
        corpora("selection", "test", signal=lambda w: "both"),
    output:
        layout.scores("{language}", "{model}", "layers"),
    log:
        log_file("score_layers/{language}/{model}"),
    benchmark:
        benchmark_file("score_layers/{language}/{model}")
    conda:
        CPU_ENV
    threads: one_cpu
    resources:
        mem_mb=scaled(1000, 1),
        runtime=scaled(10, 0.03),
    params:
        code=code_of("score_layers"),
        probe="structural" if probe_plan.configured(grid) == ["structural"] else "bilinear",
        size=grid.size,
        scheme=scheme_of,
    script:
        "../scripts/score_layers.py"
