"""Bytes to text, whatever encoding and line ends they were saved with."""

import codecs
import re

from rag.errors import InputError

_MARKS = [
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
]
_SAMPLE = 1_000_000
_NOT_LATIN = ["gb18030", "big5", "cp932", "cp949", "cp1251"]
# Windows-1252 for bytes that `surrogateescape` kept; its five unused bytes read as Latin-1.
_STRAY_BYTES = {
    0xDC00 + byte: bytes([byte]).decode("cp1252", "ignore") or chr(byte) for byte in range(128, 256)
}


def decode(data: bytes) -> str:
    text = _decode(data)
    if len(re.findall("[\x00-\x08\x0e-\x19]", text[:4000])) > max(3, len(text[:4000]) // 50):
        raise InputError("it is not text, a PDF or an xlsx workbook. Export it as RIS or CSV.")
    # Files joined end to end have byte order marks in the middle.
    text = text.replace("\ufeff", "").removeprefix("ï»¿").rstrip("\x00\x1a")
    return re.sub("\r\r?\n|\r", "\n", text) if "\r" in text else text


def _decode(data: bytes) -> str:
    for mark, encoding in _MARKS:
        if data.startswith(mark):
            return data.decode(encoding, "replace")
    even, odd = data[0:4000:2].count(0), data[1:4000:2].count(0)
    if max(even, odd) > max(len(data[:4000]) // 20, 4 * min(even, odd)):
        return data.decode("utf-16-le" if odd > even else "utf-16-be", "replace")
    try:
        return data.decode("utf-8")
    except UnicodeDecodeError as error:
        start = data.rfind(b"\n", 0, error.start) + 1
    sample = data[start : start + _SAMPLE]
    if not _is_mostly_utf8(data[: start + _SAMPLE]) and (legacy := _other_script(sample)):
        return data.decode(legacy, "replace")
    return data.decode("utf-8", "surrogateescape").translate(_STRAY_BYTES)


def _is_mostly_utf8(data: bytes) -> bool:
    text = data.decode("utf-8", "replace")
    broken = text.count("\ufffd")
    return len(text) - len(text.encode("ascii", "ignore")) - broken > 2 * broken


def _other_script(sample: bytes) -> str | None:
    """Western text has its high bytes one by one; other scripts have them in runs."""
    runs = [len(run) for run in re.findall(rb"[\x80-\xff]+", sample)]
    in_runs = sum(length for length in runs if length > 1)
    if in_runs <= sum(runs) * 0.4:
        return None
    if in_runs > 200:  # enough to tell the scripts apart
        from charset_normalizer import from_bytes

        lines = [line for line in sample.split(b"\n")[:-1] or [sample] if not line.isascii()]
        if guess := from_bytes(b"\n".join(lines), cp_isolation=_NOT_LATIN).best():
            return guess.encoding
    try:
        codecs.getincrementaldecoder("gb18030")().decode(sample)
    except UnicodeDecodeError:
        return None
    return "gb18030"
