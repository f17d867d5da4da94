"""Compare each of a model's paths on a GPU with the CPU: `gpu_proof.py [DEVICE]`.

It builds its models and reads the bundled sample, so it needs no network. With `cpu` as the device,
it tests only itself.
"""

import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
import torch
import transformers

import treelens
from treelens.models.identity import ModelSpec
from treelens.models.model import load_model
from treelens.store.features import features

sys.path.insert(0, str(Path(__file__).parent.parent / "tests"))
import tiny_models
from helpers import SELECTION

SENTENCES = [tree.words for tree in treelens.read(SELECTION)]
LONG = [word for words in SENTENCES[:15] for word in words]
PAIRS = [(" ".join(words), " ".join(words[::-1])) for words in SENTENCES[:12]]
FAMILIES = {
    "bert": transformers.AutoModelForMaskedLM,
    "gpt2": transformers.AutoModelForCausalLM,
    "llama": transformers.AutoModelForCausalLM,
    "t5": transformers.AutoModel,
}


def signal(name: str, sentences: list[list[str]], **changes: Any) -> Callable[..., Any]:
    def read(folder: str, device: str, precision: str) -> Any:
        model = load_model(ModelSpec(folder, precision=precision, device=device, **changes))
        arrays = (part for _, part in sorted(features(model, name, sentences), key=lambda x: x[0]))
        return np.concatenate([getattr(part, "between", part).ravel() for part in arrays])

    return read


def reducibility(folder: str, **options: Any) -> Any:
    trees = treelens.reducibility(SENTENCES[:10], folder, cache=False, **options)
    return [score for tree in trees for score in tree.reducibility]


def ablation(folder: str, **options: Any) -> Any:
    result = treelens.ablate(PAIRS, folder, heads=[(1, 0)], controls=1, cache=False, **options)
    return [result.intact.margin, result.ablated.margin]


def judging(folder: str, **options: Any) -> Any:
    return treelens.judge(PAIRS, folder, cache=False, **options).frame["logprob_good"]


def tracing(folder: str, **options: Any) -> Any:
    pairs = [(" ".join(words), " ".join([*words[:-1], "the"])) for words in SENTENCES[:12]]
    traced = treelens.trace(pairs, folder, top=2, controls=1, cache=False, **options)
    return traced.frame.sort_values(["layer", "head"])["effect"]


NEED_A_HEAD = {"ablation": ablation, "judging": judging, "tracing": tracing}
PATHS = {
    "attention": signal("attention", SENTENCES),
    "windows": signal("attention", [LONG]),
    "untrained": signal("attention", SENTENCES, random_seed=0),
    "states": signal("states", SENTENCES),
    "reducibility": reducibility,
    **NEED_A_HEAD,
}
REFUSED = {"t5": list(NEED_A_HEAD), "gpt2": ["reducibility"], "llama": ["reducibility"]}


def gaps(device: str, scratch: Path) -> Iterator[tuple[str, float, float]]:
    """Each comparison's name, its mean gap as a share of the mean value, and what is allowed."""
    halves = ["bfloat16"] if device == "cpu" else ["bfloat16", "float16"]
    for family, task in FAMILIES.items():
        folder = tiny_models.save(family, scratch / family, task=task)
        for name, path in PATHS.items():
            if name in REFUSED.get(family, ()):
                continue
            expected = np.array(path(folder, device="cpu", precision="float32"), float)
            for precision in ["float32", *(halves if name == "attention" else [])]:
                values = np.array(path(folder, device=device, precision=precision), float)
                gap = abs(values - expected).mean() / abs(expected).mean()
                yield f"{family}, {name}, {precision}", gap, 2e-3 if precision == "float32" else 0.1


def sentences_a_second(device: str, scratch: Path) -> float:
    """With random weights in the shape of BERT-base, and attention pooled by word."""
    tokenizer = tiny_models.word_piece()
    network = transformers.BertModel(transformers.BertConfig(vocab_size=len(tokenizer)))
    for part in (network, tokenizer):
        part.save_pretrained(scratch / "base")
    model = load_model(ModelSpec(str(scratch / "base"), device=device))
    sentences = SENTENCES * (1 if device == "cpu" else 100)
    list(features(model, "attention", SENTENCES[:2]))
    start = time.perf_counter()
    count = sum(1 for _ in features(model, "attention", sentences))
    return count / (time.perf_counter() - start)


def main(device: str = "cuda") -> None:
    with tempfile.TemporaryDirectory() as scratch:
        failed = []
        for name, gap, allowed in gaps(device, Path(scratch)):
            print(f"{name}: {gap:.1e} from the CPU, where {allowed:g} is allowed")
            failed += [] if gap <= allowed else [name]
        named = torch.cuda.get_device_name() if device.startswith("cuda") else device
        print(f"{named}: {sentences_a_second(device, Path(scratch)):,.0f} sentences a second")
    sys.exit(f"These differ from the CPU: {'; '.join(failed)}" if failed else 0)


if __name__ == "__main__":
    try:
        main(*sys.argv[1:])
    except treelens.TreelensError as error:
        sys.exit(f"error: {error}")
