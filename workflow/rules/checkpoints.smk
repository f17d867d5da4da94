# In: the treebanks and one checkpoint. Out: its rows of scores and its heads, but no store.


rule score_checkpoint:
    input:
        model=layout.model(checkpoint_key("{model}", "{step}")),
        selection=layout.treebank("{language}", "selection"),
        treebank=layout.treebank("{language}", "evaluation"),
    output:
        scores=layout.scores("{language}", "{model}", "checkpoint-{step}"),
        heads=layout.checkpoint_heads("{language}", "{model}", "{step}"),
    log:
        log_file("score_checkpoint/{language}/{model}/{step}"),
    benchmark:
        benchmark_file("score_checkpoint/{language}/{model}/{step}")
    wildcard_constraints:
        step=r"\d+",
    conda:
        "../../envs/model.yaml"
    threads: model_cpus
    resources:
        gpu=1,
        device=device_of,
        mem_mb=for_model(4000, 50, megabytes_held),
        runtime=for_model(15, 2, minutes_taken(0.03)),
    params:
        selections=lambda w: [grid.headline(pair_of(w), m)._asdict() for m in grid.curve_methods],
        scheme=scheme_of,
        code=code_hash("jobs.checkpoint", "signals.extraction", "methods.weighted"),
    script:
        "../scripts/score_checkpoint.py"


rule checkpoints:
    input:
        section_files("Checkpoints", analyses.checkpoint_scores, "a model with `checkpoints`"),
