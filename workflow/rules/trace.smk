# In: a model, its ranked heads and a language's agreement pairs. Out: the trace, and rows of what
# its heads remove, in that language and in the model's others.

from treelens.analyses.trace.plan import lenders, trace_file, tracking_table, transfer_file

# These two keys are about other languages, so a change to them repeats no trace.
trace_settings = settings["trace"] | {"transfer": 0, "skip_languages": []}
lent = lambda w, extension: [
    trace_file(layout, lender, extension) for lender in lenders(layout, setup_of(w))
]


rule trace_heads:
    input:
        model=layout.model("{model}"),
        heads=lambda w: tracking_table(layout, setup_of(w)),
        folder=layout.pairs_folder("{language}"),
        counts=layout.yield_file("{language}"),
    output:
        layout.scores("{language}", "{model}", "trace"),
        effects=trace_file(layout, Setup("{language}", "{model}"), "tsv"),
        results=trace_file(layout, Setup("{language}", "{model}"), "json"),
        means=trace_file(layout, Setup("{language}", "{model}"), "npz"),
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
        settings=trace_settings,
        is_skipped=lambda w: w.language in settings["trace"]["skip_languages"],
    script:
        "../scripts/trace_heads.py"


rule transfer_heads:
    input:
        model=layout.model("{model}"),
        results=lambda w: lent(w, "json"),
        means=lambda w: lent(w, "npz"),
        folder=layout.pairs_folder("{language}"),
        counts=layout.yield_file("{language}"),
    output:
        layout.scores("{language}", "{model}", "trace-transfer"),
        results=transfer_file(layout, Setup("{language}", "{model}")),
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
        settings=trace_settings,
    script:
        "../scripts/transfer_heads.py"
