# In: a checked treebank and a model. Out: span scores in shards, their trees, and rows of scores.


rule score_deletions:
    input:
        model=layout.model("{model}"),
        treebank=layout.treebank("{language}", "reducibility"),
    output:
        layout.span_shard("{language}", "{model}", "{kind}", "{shard}"),
    log:
        log_file("score_deletions/{language}/{model}/{kind}-{shard}"),
    benchmark:
        benchmark_file("score_deletions/{language}/{model}/{kind}-{shard}")
    wildcard_constraints:
        kind="words|phrases",
    conda:
        "../../envs/model.yaml"
    threads: model_cpus
    resources:
        gpu=1,
        device=device_of,
        mem_mb=for_model(3500, 20, megabytes_held),
        runtime=for_model(20, 5, minutes_taken(0.1)),
    params:
        settings=deletion_settings,
        code=code_hash("jobs.deletion_shards"),
    script:
        "../scripts/score_deletions.py"


rule evaluate_reducibility:
    input:
        treebank=layout.treebank("{language}", "reducibility"),
        words=lambda w: layout.span_shards(pair_of(w), "words"),
        phrases=lambda w: layout.span_shards(pair_of(w), "phrases"),
    output:
        scores=layout.scores("{language}", "{model}", "reducibility"),
        trees=[
            layout.reducibility_trees("{language}", "{model}", parser.name)
            for parser in studies.REDUCIBILITY_TABLE_1
        ],
    log:
        log_file("evaluate_reducibility/{language}/{model}"),
    benchmark:
        benchmark_file("evaluate_reducibility/{language}/{model}")
    conda:
        "../../envs/analysis.yaml"
    threads: one_cpu
    resources:
        mem_mb=scaled(800, 30),
        runtime=scaled(5, 1),
    params:
        settings={
            key: settings["reducibility"][key]
            for key in ("sentences", "exponent", "exponent_sweep")
        },
        code=code_hash("jobs.deletion_trees"),
    script:
        "../scripts/evaluate_reducibility.py"


rule reducibility:
    input:
        [layout.scores(*pair, "reducibility") for pair in grid.reducibility],
