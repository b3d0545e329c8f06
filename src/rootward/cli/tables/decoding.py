"""A file's bytes as blocks of whole lines of text."""

import codecs
import io
import re
import unicodedata
from collections.abc import Callable, Iterator
from itertools import chain

from ..source import Source
from .cells import LONG_LINE, MAX_LINE

BLOCK_BYTES = 1 << 15  # The cells of such a block stay in the processor's cache.
_DETECTION_BYTES = 16_000_000
_CTRL_Z = "\x1a"
_EAST_ASIAN = "cp932", "cp949", "gb18030", "big5"
_ENCODINGS = (
    *("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *(f"cp{page}" for page in (*range(1250, 1259), 874)),
    *_EAST_ASIAN,
)


def decode(
    source: Source, read: Callable[[int], bytes], encoding: str | None
) -> tuple[str, Iterator[str]]:
    """The encoding, which chardet finds unless it is given, and the text."""
    head = read(_DETECTION_BYTES)
    chosen = encoding or _encoding_of(head)
    try:
        "a".encode(chosen)  # Unlike a lookup, this refuses codecs such as hex.
    except (LookupError, ValueError):
        raise source.error(None, f"--encoding {chosen} is not a known text encoding") from None
    blocks = _whole_lines(source, chain(_blocks(io.BytesIO(head).read), _blocks(read)), chosen)
    if not encoding and is_code_page(chosen):
        blocks = _refusing_utf8(source, blocks, chosen)
    return chosen, map(_cleaned, blocks)


def is_code_page(encoding: str) -> bool:
    return not encoding.lower().startswith(("utf", "ascii"))


def _encoding_of(head: bytes) -> str:
    import chardet

    found = chardet.detect(head, max_bytes=_DETECTION_BYTES, include_encodings=_ENCODINGS)
    return "utf-8" if found["encoding"] in (None, "ascii") else str(found["encoding"])


def _blocks(read: Callable[[int], bytes]) -> Iterator[bytes]:
    return iter(lambda: read(BLOCK_BYTES), b"")


def _whole_lines(source: Source, blocks: Iterator[bytes], encoding: str) -> Iterator[str]:
    """Each block ends in a line feed, which stands for every kind of break."""
    decoder = io.IncrementalNewlineDecoder(codecs.getincrementaldecoder(encoding)(), True)
    line, held = 1, ""
    for block in chain(blocks, [b""]):
        try:
            text = held + decoder.decode(block, not block)
        except UnicodeError as error:
            if isinstance(error, UnicodeDecodeError):
                before = error.object[: error.start].decode(error.encoding, "replace")
                line += len(re.findall("\r\n?|\n", before))
            advice = "save it all as CSV in UTF-8, or give --encoding if it is all in another"
            raise source.error(line, f"this is not text in {encoding}; {advice}") from None
        if len(text.partition("\n")[0]) > MAX_LINE:  # No other line is longer than a block.
            raise source.error(line, LONG_LINE)
        cut = text.rfind("\n") + 1
        line, held = line + text.count("\n"), text[cut:]
        if cut:
            yield text[:cut]
    if held:
        yield held + "\n"


def _refusing_utf8(source: Source, blocks: Iterator[str], code_page: str) -> Iterator[str]:
    """A code page also decodes UTF-8, wrongly, so in joined files one key would become two."""
    first_lines: dict[str, int] = {}  # by encoding
    first = 1
    for block in blocks:
        for line, text in enumerate([] if block.isascii() else block.split("\n"), first):
            if not text.isascii():
                first_lines.setdefault("UTF-8" if _is_utf8(text, code_page) else code_page, line)
            if len(first_lines) == 2:
                (earlier, where), (later, _) = first_lines.items()
                cause = f"this line is in {later}, but line {where} is in {earlier}"
                raise source.error(line, f"{cause}; save all of the file in one encoding")
        first += block.count("\n")
        yield block


def _is_utf8(text: str, code_page: str) -> bool:
    try:
        letters = text.encode(code_page).decode()
    except UnicodeError:
        return False
    # An East Asian letter's two bytes often pass for UTF-8. Two letters of three bytes do not.
    return code_page.lower() not in _EAST_ASIAN or bool(re.search("[\u0800-\uffff]{2}", letters))


def _cleaned(text: str) -> str:
    """Keys that look the same must be the same, whichever system or joined file they came from."""
    if _CTRL_Z in text:
        text = "\n".join(line.rstrip(_CTRL_Z) for line in text.split("\n"))
    return unicodedata.normalize("NFC", text.replace("\ufeff", ""))
