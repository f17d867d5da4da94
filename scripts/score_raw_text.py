"""Score each preset on its test set's raw text: `score_raw_text.py RESULTS PRESETS`.

The presets of the run in RESULTS are written to the folder PRESETS, with these scores added. The
table for the docs goes to RESULTS/tables/raw_text.md.
"""

import shutil
import sys
from dataclasses import replace
from pathlib import Path

from udtools import udeval

import treelens
from treelens.analyses.few_sentences.calibration import calibration_error
from treelens.files import write_text
from treelens.parsing.storage import load_parser, save_parser
from treelens.report.table import Table, to_markdown
from treelens.text.plain_text import Splitter

# In UD 2.6, the text lines of Indonesian PUD do not match its words.
FAULTY_TEXT = {"id"}


def sentence_f1(splitter: Splitter, gold_file: Path, texts: list[str], scratch: Path) -> float:
    """In running text, made of paragraphs of five sentences."""
    lines = [line for n, text in enumerate(texts, 1) for line in [text, ""][: 1 + (n % 5 == 0)]]
    trees = replace(splitter, paragraphs=True).read(lines, "the text")
    treelens.write(scratch, [tree.with_tree([0] + [1] * (len(tree) - 1)) for tree in trees])
    files = (udeval.load_conllu_file(str(path)) for path in (gold_file, scratch))
    return 100 * udeval.evaluate(*files)["Sentences"].f1


def score(results: Path, presets: Path) -> None:
    rows = []
    for path in sorted((results / "presets").glob("*.json")):
        language, parser = path.stem, load_parser(path)
        if parser.tokenizer is None or language in FAULTY_TEXT:
            shutil.copy(path, presets)
            continue
        gold_file = results / f"data/{language}/evaluation.conllu"
        gold = treelens.read(gold_file)
        texts = [sentence.comment("text") for sentence in gold]
        raw = treelens.evaluate(gold, treelens.load(path).parse_all(texts))
        splitter = Splitter(parser.tokenizer, language=language)
        sentences = sentence_f1(splitter, gold_file, texts, results / "raw.conllu")
        recorded = parser.about["scores"][language]
        recorded["raw_text"] = {
            key: round(getattr(raw, key), 1) for key in ("uas", "las", "word_f1")
        }
        save_parser(presets / path.name, parser)
        model = "enbert" if language == "en" else "mbert"
        (trees,) = results.glob(
            f"trees/{language}/{model}/weighted/size1000-*/recorded-free.conllu"
        )
        error = calibration_error(gold, treelens.read(trees))
        scores = [raw.word_f1, sentences, recorded["uas"], raw.uas, recorded["las"], raw.las, error]
        rows.append([language, *scores, raw.sentences, raw.words])
    columns = ["Preset", "Words F1", "Sentences F1", "UAS, gold words", "UAS, raw"]
    columns += ["LAS, gold words", "LAS, raw", "Calibration error", "Sentences", "Words"]
    write_text(results / "tables/raw_text.md", to_markdown(Table(columns, rows)))


if __name__ == "__main__":
    score(*map(Path, sys.argv[1:]))
