# In: a model or a checkpoint, and minimal pairs. Out: rows of accuracy, and a row for each pair.

from treelens.analyses.judge import plan as judge_plan, suites as judge_suites
from treelens.analyses.pairs.record import pairs_folder, yield_file

suite_files = lambda w: map(users_file, judge_plan.suites(layout).get(w.suite, ()))
agreement_inputs = lambda w: {
    "folder": pairs_folder(layout, w.language),
    "counts": yield_file(layout, w.language),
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
        step=step("treelens.analyses.judge.steps:fetch", rerun_on_edits=False),
        checksum=lambda w: judge_suites.known_paradigms()[w.paradigm][1],
    script:
        RUN_STEP


rule judge_pairs:
    input:
        unpack(lambda w: agreement_inputs(w) if w.suite == judge_plan.AGREEMENT else {}),
        model=layout.model("{model}"),
        files=lambda w: [path for path, _ in suite_files(w)],
    output:
        layout.scores("{language}", "{model}", "judge-{suite}"),
        answers=judge_plan.items_file(layout, Pair("{language}", "{model}"), "{suite}"),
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
        step=step("treelens.analyses.judge.steps:judge_pairs"),
        files=lambda w: [digest for _, digest in suite_files(w)],
        settings=chosen(settings["judge"], "pairs", "scoring", "pll"),
    script:
        RUN_STEP
