"""The proof itself, with the CPU on both sides."""

import runpy

import pytest

from helpers import ROOT

pytestmark = pytest.mark.end_to_end


def test_it_passes_and_fails_when_a_path_differs(capsys):
    proof = runpy.run_path(ROOT / "scripts/gpu_proof.py")
    values = iter(range(1, 99))
    proof["PATHS"]["faulty"] = lambda *_, **__: [next(values)]
    with pytest.raises(SystemExit) as ended:
        proof["main"]("cpu")
    failed = "; ".join(f"{family}, faulty, float32" for family in proof["FAMILIES"])
    assert ended.value.code == f"These differ from the CPU: {failed}"
    assert "sentences a second" in capsys.readouterr().out
