# In: a model or a checkpoint, and minimal pairs. Out: rows of accuracy, and a row for each pair.

from treelens.analyses.judge import plan as judge_plan
from treelens.analyses.judge.plan import suites as judge_suites

suite_files = lambda w: map(users_file, judge_plan.suites(layout).get(w.suite, ()))
agreement_inputs = lambda w: {
    "folder": layout.pairs_folder(w.language),
    "counts": layout.yield_file(w.language),
}


rule fetch_paradigm:
    output:
        layout.paradigm("{paradigm}"),
    log:
        log_file("fetch_paradigm/{paradigm}"),
    benchmark:
        benchmark_file("fetch_paradigm/{paradigm}")
    localrule: True
    conda:
        CPU_ENV
    threads: one_cpu
    params:
        checksum=lambda w: judge_suites.known_paradigms()[w.paradigm][1],
    script:
        "../scripts/fetch_paradigm.py"


rule judge_pairs:
    input:
        unpack(lambda w: agreement_inputs(w) if w.suite == judge_plan.AGREEMENT else {}),
        model=layout.model("{model}"),
        files=lambda w: [path for path, _ in suite_files(w)],
    output:
        layout.scores("{language}", "{model}", "judge-{suite}"),
        answers=judge_plan.items_file(layout, Setup("{language}", "{model}"), "{suite}"),
        summary=judge_plan.summary_file(layout, Setup("{language}", "{model}"), "{suite}"),
    log:
        log_file("judge_pairs/{language}/{model}/{suite}"),
    benchmark:
        benchmark_file("judge_pairs/{language}/{model}/{suite}")
    conda:
        MODEL_ENV
    threads: model_cpus
    resources:
        **running_a_model(3500, 20, 15, 0, per_text_mb=0.1),
    params:
        code=code_of("judge_pairs"),
        files=lambda w: [digest for _, digest in suite_files(w)],
        settings=chosen(settings["judge"], "pairs", "order_pairs", "scoring", "pll", "per"),
    script:
        "../scripts/judge_pairs.py"
