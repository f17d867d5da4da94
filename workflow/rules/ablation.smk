# In: a model, its ranked heads and minimal pairs. Out: rows of scores with and without the heads.


rule fetch_paradigm:
    output:
        f"{RESULTS}/pairs/{{paradigm}}.jsonl",
    log:
        log_file("fetch_paradigm/{paradigm}"),
    benchmark:
        benchmark_file("fetch_paradigm/{paradigm}")
    localrule: True
    conda:
        "../../envs/analysis.yaml"
    threads: one_cpu
    params:
        checksum=lambda w: known_paradigms()[w.paradigm],
    script:
        "../scripts/fetch_paradigm.py"


rule ablate_heads:
    input:
        model=layout.model("{model}"),
        heads=layout.head_table("{language}", "{model}"),
        pairs=pairs_file,
    output:
        layout.scores("{language}", "{model}", "ablation-{paradigm}"),
    log:
        log_file("ablate_heads/{language}/{model}/{paradigm}"),
    benchmark:
        benchmark_file("ablate_heads/{language}/{model}/{paradigm}")
    conda:
        "../../envs/model.yaml"
    threads: model_cpus
    resources:
        gpu=1,
        device=device_of,
        mem_mb=for_model(3500, 0, megabytes_held),
        runtime=for_model(10, 0, lambda wildcards, input: 0.1),
    params:
        settings={
            key: settings["ablation"][key]
            for key in ("relations", "top", "controls", "scoring", "pairs")
        },
        code=code_hash("jobs.ablation"),
    script:
        "../scripts/ablate_heads.py"


rule ablation:
    input:
        section_files("Ablation", analyses.ablation_scores, "a model in `ablation.language`"),
