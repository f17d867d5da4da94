"""A preset: a parser that also records its data and its measured score."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from treelens.files import read_json
from treelens.parsers.storage import load_parser, save_parser
from treelens.text.training import ENOUGH_SENTENCES, train_tokenizer, usable_examples
from treelens.treebank.reader import read_treebank


def build_preset(
    parser_file: str,
    texts: Sequence[str],
    selections: Sequence[str],
    evaluations: Sequence[str],
    score_files: Sequence[str],
    match: Mapping[str, Any],
    target: str,
) -> None:
    """`match` picks this parser's rows from each score file. `texts` train its tokenizer."""
    scores = {}
    for provenance, score_file in zip(evaluations, score_files, strict=True):
        rows = {r["metric"]: r for r in read_json(score_file) if match.items() <= r.items()}
        scores[rows["uas"]["language"]] = {
            "files": [file["file"] for file in read_json(provenance)["files"]],
            **{key: rows["uas"][key] for key in ("root", "sentences", "words")},
            **{metric: round(rows[metric]["value"], 1) for metric in ("uas", "las")},
        }
    parser = load_parser(parser_file)
    sentences = [sentence for path in texts for sentence in read_treebank(path)]
    if len(usable_examples(sentences)) >= ENOUGH_SENTENCES:
        parser = replace(parser, tokenizer=train_tokenizer(sentences))
    data = [file for provenance in selections for file in read_json(provenance)["files"]]
    save_parser(target, replace(parser, about=parser.about | {"data": data, "scores": scores}))
