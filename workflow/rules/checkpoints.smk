# In: the treebanks and one checkpoint. Out: its rows of scores and its heads, but no store.

from treelens.analyses.checkpoints.record import heads_at


rule score_checkpoint:
    input:
        model=layout.model(checkpoint_key("{model}", "{step}")),
        selection=layout.treebank("{language}", "selection"),
        test=layout.treebank("{language}", "evaluation"),
    output:
        layout.scores("{language}", "{model}", "checkpoint-{step}"),
        heads=heads_at(layout, Setup("{language}", "{model}"), "{step}"),
    log:
        log_file("score_checkpoint/{language}/{model}/{step}"),
    benchmark:
        benchmark_file("score_checkpoint/{language}/{model}/{step}")
    wildcard_constraints:
        step=r"\d+",
    conda:
        MODEL_ENV
    threads: model_cpus
    resources:
        **running_a_model(4000, 50, 15, 2, per_text_mb=0.015),
    params:
        code=code_of("score_checkpoint"),
        signal_code=registered_hash(find_signal("attention")),
        selections=lambda w: [grid.headline(setup_of(w), m)._asdict() for m in grid.curve_methods],
        scheme=scheme_of,
    script:
        "../scripts/score_checkpoint.py"
