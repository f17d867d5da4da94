"""Say at once if a model's tokenizer does not know a language's script."""

from tokenizers import Tokenizer

from treelens.files import read_json, write_json
from treelens.models.hub import locate_model
from treelens.models.identity import ModelSpec
from treelens.models.pieces import HIGH_UNKNOWN_SHARE
from treelens.plan.job import log, running
from treelens.treebank.reader import read_treebank

with running(snakemake) as job:  # type: ignore[name-defined]
    spec = ModelSpec.from_file(job.input.model)
    # transformers takes seconds to import. Without this file, the first long job says it.
    file = locate_model(spec)[0] / "tokenizer.json"
    share = None
    if file.is_file():
        tokenizer, settings = Tokenizer.from_file(str(file)), read_json(file)["model"]
        tokenizer.no_padding()
        unknown = settings.get("unk_id", tokenizer.token_to_id(settings.get("unk_token") or ""))
        texts = [" ".join(sentence.words) for sentence in read_treebank(job.input.treebank)]
        encoded = tokenizer.encode_batch(texts, add_special_tokens=False)
        pieces = [piece for sentence in encoded for piece in sentence.ids]
        share = pieces.count(unknown) / max(len(pieces), 1)
    if share and share > HIGH_UNKNOWN_SHARE:
        log.warning(
            "%s does not know the script of %s: %.0f%% of its pieces are unknown, so it will get "
            "no verdict. Stop now and take the language out, unless you want the raw scores.",
            *(job.wildcards.model, job.params.language, 100 * share),
        )
    write_json(job.output[0], {"unknown_share": share})
