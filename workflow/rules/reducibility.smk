# In: a checked treebank and a model. Out: span scores in shards, their trees, and rows of scores.

from treelens.analyses.reducibility import plan as deletion_plan


rule score_deletions:
    input:
        model=layout.model("{model}"),
        treebank=layout.treebank("{language}", "reducibility"),
    output:
        deletion_plan.shard(layout, "{kind}", "{shard}"),
    log:
        log_file("score_deletions/{language}/{model}/{kind}-{shard}"),
    benchmark:
        benchmark_file("score_deletions/{language}/{model}/{kind}-{shard}")
    wildcard_constraints:
        kind="words|phrases",
    conda:
        MODEL_ENV
    threads: model_cpus
    resources:
        **running_a_model(3500, 20, 20, 5, per_text_mb=0.1),
    params:
        code=code_of("score_deletions"),
        settings=lambda w: deletion_plan.shard_settings(settings["reducibility"], w.kind),
    script:
        "../scripts/score_deletions.py"


rule evaluate_reducibility:
    input:
        treebank=layout.treebank("{language}", "reducibility"),
        words=deletion_plan.shards(layout, "words"),
        phrases=deletion_plan.shards(layout, "phrases"),
    output:
        layout.scores("{language}", "{model}", "reducibility"),
        trees=[
            deletion_plan.trees(layout, Setup("{language}", "{model}"), parser.name)
            for parser in deletion_plan.PARSERS
        ],
    log:
        log_file("evaluate_reducibility/{language}/{model}"),
    benchmark:
        benchmark_file("evaluate_reducibility/{language}/{model}")
    conda:
        CPU_ENV
    threads: one_cpu
    resources:
        mem_mb=scaled(800, 30),
        runtime=scaled(5, 1),
    params:
        code=code_of("evaluate_reducibility"),
        settings=chosen(settings["reducibility"], "sentences", "exponent", "exponent_sweep"),
    script:
        "../scripts/evaluate_reducibility.py"
