"""From the bytes of a file, however it was saved, to its lines."""

import io
import re
import sys
from contextlib import nullcontext
from typing import BinaryIO

from charset_normalizer import from_bytes
from xopen import xopen

from treelens.defaults import MAX_FILE_BYTES, MAX_FILE_LINES, MAX_LINE_BYTES
from treelens.errors import Fault, InputError, TreelensError
from treelens.files import PathLike
from treelens.treebank.named import is_named, named_text

# Not str.splitlines, which also breaks at characters that a word may hold.
_LINE_END = re.compile(r"\r\r\n|\r\n|\r|\n")
_CHUNK_BYTES = 2**20


def source_name(path: PathLike) -> str:
    return "<stdin>" if str(path) == "-" else str(path)


def read_lines(path: PathLike) -> list[str]:
    """The lines of a file, of standard input for `-`, or of a treebank that `ud:` names."""
    return split_lines(read_text(path))


def read_text(path: PathLike, longest_line: int = MAX_LINE_BYTES) -> str:
    if is_named(path):
        return named_text(path)
    source = source_name(path)
    try:
        with nullcontext(sys.stdin.buffer) if str(path) == "-" else open(path, "rb") as file:
            return _decode(_expand(file, source, longest_line), source)
    except OSError as error:
        raise TreelensError(f"cannot read {path}: {error.strerror}") from None


def split_lines(text: str) -> list[str]:
    # Files joined with `cat` have a byte-order mark at the start of each part.
    return [line.lstrip("\ufeff") for line in _LINE_END.split(text)]


def _expand(file: BinaryIO, source: str, longest_line: int) -> bytes:
    """The content, decompressed. It is measured as it comes, since a small file can be endless."""
    chunks: list[bytes] = []
    size = lines = open_line = 0
    try:
        with xopen(io.BytesIO(file.read(MAX_FILE_BYTES + 1)), "rb", threads=0) as stream:
            while chunk := stream.read(_CHUNK_BYTES):
                chunks.append(chunk)
                size += len(chunk)
                lines += max(chunk.count(b"\n"), chunk.count(b"\r"))
                last_end = max(chunk.rfind(b"\n"), chunk.rfind(b"\r"))
                open_line = open_line + len(chunk) if last_end < 0 else len(chunk) - last_end
                if size > MAX_FILE_BYTES or lines > MAX_FILE_LINES or open_line > longest_line:
                    break
    except Exception as error:  # each decompressor has errors of its own
        raise TreelensError(f"{source} is a damaged compressed file: {error}") from None
    if open_line > longest_line:
        raise TreelensError(f"{source} has a line past the limit of {longest_line // 10**6} MB")
    if size > MAX_FILE_BYTES or lines > MAX_FILE_LINES:
        raise TreelensError(
            f"{source} is too large: the limit is {MAX_FILE_BYTES // 10**6:,} MB and "
            f"{MAX_FILE_LINES:,} lines, once decompressed. Split it."
        )
    return b"".join(chunks)


def _decode(data: bytes, source: str) -> str:
    if data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        raise TreelensError(f"{source} is an archive or an office file: save it as UTF-8 text")
    # Nearly any bytes are valid unmarked UTF-16, but real text in it holds zero bytes.
    unmarked = ["utf_16_le", "utf_16_be"] if b"\0" in data else []
    decoded = from_bytes(
        data,
        cp_isolation=["utf_8", "utf_16", "utf_32", *unmarked],
        threshold=100,
        preemptive_behaviour=False,
        enable_fallback=False,
    ).best()
    if decoded is None:
        cause = (
            "not valid UTF-8, UTF-16 or UTF-32. If the file has a legacy encoding, such as Latin-1 "
            "or Windows-1252, convert it: iconv -f WINDOWS-1252 -t UTF-8"
        )
        raise InputError(source, [Fault(_line_of(data.decode(errors="replace"), "\ufffd"), cause)])
    text = str(decoded)
    if "\0" in text:
        cause = "a NUL character: the file is binary or mixes encodings; save it as UTF-8 text"
        raise InputError(source, [Fault(_line_of(text, "\0"), cause)])
    return text.rstrip("\x1a")


def _line_of(text: str, character: str) -> int:
    return len(_LINE_END.split(text.partition(character)[0]))
