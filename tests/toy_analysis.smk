rule count_pieces:
    input:
        corpora("test"),
    output:
        layout.scores("{language}", "{model}", "fertility"),
    log:
        log_file("count_pieces/{language}/{model}"),
    params:
        code=code_hash(Path(str(workflow.current_basedir), "toy_scripts/count_pieces.py")),
    script:
        "toy_scripts/count_pieces.py"
