# In: a model, its ranked heads and a language's agreement pairs. Out: every head's effect, and rows
# of accuracy with heads changed, in that language and in the model's others.

from treelens.analyses.trace.record import other_languages, trace_file


rule trace_heads:
    input:
        model=layout.model("{model}"),
        heads=layout.head_table("{language}", "{model}"),
        folder=layout.pairs_folder("{language}"),
        counts=layout.yield_file("{language}"),
    output:
        layout.scores("{language}", "{model}", "trace"),
        effects=trace_file(layout, Setup("{language}", "{model}"), "tsv"),
        ranking=trace_file(layout, Setup("{language}", "{model}"), "npz"),
    log:
        log_file("trace_heads/{language}/{model}"),
    benchmark:
        benchmark_file("trace_heads/{language}/{model}")
    conda:
        MODEL_ENV
    threads: model_cpus
    resources:
        **running_a_model(5000, 0, 15, 0, per_text_mb=0.1),
    params:
        code=code_of("trace_heads"),
        settings=settings["trace"],
    script:
        "../scripts/trace_heads.py"


rule transfer_heads:
    input:
        model=layout.model("{model}"),
        rankings=lambda w: [
            trace_file(layout, p, "npz") for p in other_languages(layout, setup_of(w))
        ],
        folder=layout.pairs_folder("{language}"),
        counts=layout.yield_file("{language}"),
    output:
        layout.scores("{language}", "{model}", "trace-transfer"),
    log:
        log_file("transfer_heads/{language}/{model}"),
    benchmark:
        benchmark_file("transfer_heads/{language}/{model}")
    conda:
        MODEL_ENV
    threads: model_cpus
    resources:
        **running_a_model(5000, 0, 15, 0, per_text_mb=0.1),
    params:
        code=code_of("transfer_heads"),
        settings=settings["trace"],
    script:
        "../scripts/transfer_heads.py"
