"""Write a preset: a parser that also records its data and its measured score."""

from dataclasses import replace

from treelens.files import read_json
from treelens.parsing.storage import load_parser, save_parser
from treelens.plan.job import running
from treelens.text.training import ENOUGH_SENTENCES, train_tokenizer, usable_examples
from treelens.treebank.reader import read_treebank

with running(snakemake) as job:  # type: ignore[name-defined]
    files, scores = job.input, {}
    is_multilingual = job.wildcards.name == "multilingual"
    match = {"source": "multilingual"} if is_multilingual else {"size": job.params.size}
    match["method"] = "weighted"
    for provenance, score_file in zip(files.evaluations, files.scores, strict=True):
        rows = {r["metric"]: r for r in read_json(score_file) if match.items() <= r.items()}
        scores[rows["uas"]["language"]] = {
            "files": [file["file"] for file in read_json(provenance)["files"]],
            **{key: rows["uas"][key] for key in ("root", "sentences", "words")},
            **{metric: round(rows[metric]["value"], 1) for metric in ("uas", "las")},
        }
    parser = load_parser(files.parser)
    sentences = [sentence for path in files.texts for sentence in read_treebank(path)]
    if len(usable_examples(sentences)) >= ENOUGH_SENTENCES:
        parser = replace(parser, tokenizer=train_tokenizer(sentences))
    data = [file for provenance in files.selections for file in read_json(provenance)["files"]]
    about = parser.about | {"data": data, "scores": scores}
    save_parser(job.output[0], replace(parser, about=about))
