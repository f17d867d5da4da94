"""From the bytes of a file, however it was saved, to its lines."""

import bz2
import codecs
import gzip
import lzma
import re
import sys
import zlib
from collections.abc import Callable
from pathlib import Path

from treelens.errors import Fault, InputError, TreelensError
from treelens.files import PathLike

_DECOMPRESSORS: dict[bytes, Callable[[bytes], bytes]] = {
    b"\x1f\x8b": gzip.decompress,
    b"BZh91AY&SY": bz2.decompress,
    b"\xfd7zXZ": lzma.decompress,
}
# UTF-32 first: its little-endian mark starts with UTF-16's.
_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32-le",
    codecs.BOM_UTF32_BE: "utf-32-be",
    codecs.BOM_UTF16_LE: "utf-16-le",
    codecs.BOM_UTF16_BE: "utf-16-be",
}
# Not str.splitlines, which also breaks at characters that a word may hold.
_LINE_END = re.compile(r"\r\r\n|\r\n|\r|\n")


def source_name(path: PathLike) -> str:
    return "<stdin>" if str(path) == "-" else str(path)


def read_lines(path: PathLike) -> list[str]:
    """The lines of a file, or of standard input for `-`."""
    try:
        data = sys.stdin.buffer.read() if str(path) == "-" else Path(path).read_bytes()
    except OSError as error:
        raise TreelensError(f"cannot read {path}: {error.strerror}") from None
    return decode_lines(data, source_name(path))


def decode_lines(data: bytes, source: str) -> list[str]:
    data = _decompress(data, source)
    if data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        raise TreelensError(f"{source} is an archive or an office file: save it as UTF-8 text")
    encoding = _detect_encoding(data)
    try:
        text = data.decode(encoding)
    except UnicodeDecodeError as error:
        line = len(_LINE_END.split(data[: error.start].decode(encoding, "replace")))
        cause = (
            f"not valid {encoding.upper()}. If the file has a legacy encoding, such as Latin-1 "
            "or Windows-1252, convert it: iconv -f WINDOWS-1252 -t UTF-8"
        )
        raise InputError(source, [Fault(line, cause)]) from None
    if "\0" in text:
        line = len(_LINE_END.split(text[: text.index("\0")]))
        cause = "a NUL character: the file is binary or mixes encodings; save it as UTF-8 text"
        raise InputError(source, [Fault(line, cause)])
    return split_lines(text.rstrip("\x1a"))


def split_lines(text: str) -> list[str]:
    # Files joined with `cat` have a byte-order mark at the start of each part.
    return [line.lstrip("\ufeff") for line in _LINE_END.split(text)]


def _decompress(data: bytes, source: str) -> bytes:
    for magic, decompress in _DECOMPRESSORS.items():
        if data.startswith(magic):
            try:
                return decompress(data)
            except (OSError, EOFError, ValueError, zlib.error, lzma.LZMAError) as error:
                raise TreelensError(f"{source} is a damaged compressed file: {error}") from None
    return data


def _detect_encoding(data: bytes) -> str:
    for mark, encoding in _MARKS.items():
        if data.startswith(mark):
            return encoding
    start = data[:4000]
    even, odd = start[0::2].count(0), start[1::2].count(0)
    if max(even, odd) > max(len(start) / 8, 10 * min(even, odd)):
        return "utf-16-le" if odd > even else "utf-16-be"
    return "utf-8"
