# In: a checked treebank and a model. Out: the store of a signal, in shards.


rule extract_attention:
    input:
        model=lambda w: layout.model(w.model),
        treebank=lambda w: layout.text_for(setup_of(w), w.role),
    output:
        layout.store_shard("{language}", "{model}", "{role}", "{shard}", "{shards}"),
    log:
        log_file("extract_attention/{language}/{model}/{role}-{shard}of{shards}"),
    benchmark:
        benchmark_file("extract_attention/{language}/{model}/{role}-{shard}of{shards}")
    wildcard_constraints:
        model=f"(?!({POSITION}|{CAUSAL_POSITION})/)[^/]+",
    conda:
        MODEL_ENV
    threads: model_cpus
    resources:
        **running_a_model(3500, 20, 10, 1, per_text_mb=0.015),
    params:
        signal="attention",
        untrained=lambda w: w.model.endswith(RANDOM_SUFFIX),
        code=code_of("extract_signal"),
        signal_code=registered_hash(find_signal("attention")),
    script:
        "../scripts/extract_signal.py"


use rule extract_attention as extract_signal with:
    output:
        layout.store_shard("{language}", "{model}", "{role}", "{shard}", "{shards}", "{signal}"),
    log:
        log_file("extract_signal/{signal}/{language}/{model}/{role}-{shard}of{shards}"),
    benchmark:
        benchmark_file("extract_signal/{signal}/{language}/{model}/{role}-{shard}of{shards}")
    wildcard_constraints:
        signal=r"(?!attention/)[\w-]+",
    params:
        signal=lambda w: w.signal,
        signal_code=lambda w: registered_hash(find_signal(w.signal)),


rule write_positional_attention:
    input:
        treebank=layout.treebank("{language}", "{role}"),
    output:
        layout.store_shard("{language}", "{model}", "{role}", "{shard}", "{shards}"),
    log:
        log_file("write_positional_attention/{language}/{model}/{role}-{shard}of{shards}"),
    benchmark:
        benchmark_file("write_positional_attention/{language}/{model}/{role}-{shard}of{shards}")
    wildcard_constraints:
        model=f"{POSITION}|{CAUSAL_POSITION}",
    conda:
        CPU_ENV
    threads: one_cpu
    resources:
        mem_mb=scaled(500, 20),
        runtime=scaled(5, 0.2),
    params:
        causal=lambda w: w.model == CAUSAL_POSITION,
        code=code_of("write_positional_attention"),
    script:
        "../scripts/write_positional_attention.py"


rule attention:
    input:
        [
            layout.store(setup, role)
            for setup in grid.setups
            for role in layout.roles(setup.language)
        ],
