use rule rank_heads as count_pieces with:
    input:
        corpora("test"),
    output:
        layout.scores("{language}", "{model}", "fertility"),
    log:
        log_file("count_pieces/{language}/{model}"),
    benchmark:
        benchmark_file("count_pieces/{language}/{model}")
    params:
        step=step("toy_analysis:count"),
