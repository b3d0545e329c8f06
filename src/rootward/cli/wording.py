"""Users' text and lists of lines, as the reports show them."""

from collections.abc import Iterator, Sequence

_LONGEST_TEXT = 200
_LONGEST_QUOTATION = 60
SEE_MORE = "; raise --limit to see them"


def many(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def shortened(text: str, longest: int = _LONGEST_TEXT) -> str:
    if len(text) <= longest:
        return text
    return f"{text[:longest]}... ({many(len(text) - longest, 'more character')})"


def quoted(text: str) -> str:
    """A cell or a name, as a message shows it."""
    return repr(text[:_LONGEST_QUOTATION]) + "..." * (len(text) > _LONGEST_QUOTATION)


def joined(parts: Sequence[str]) -> str:
    """a, b and c."""
    return " and ".join(filter(None, [", ".join(parts[:-1]), *parts[-1:]]))


def some_of(first: Sequence[str], count: int) -> str:
    """Such as `a, b and 30 more`, from the first of `count` things."""
    return joined([*first, f"{count - len(first):,} more"] if count > len(first) else first)


def not_shown(count: int) -> Iterator[str]:
    if count > 0:
        yield f"    ... and {count:,} more{SEE_MORE}"


def line_list(first: Sequence[int], count: int) -> str:
    """Such as `lines 2, 5-9 and 30 more`, from the first of `count` ascending lines."""
    if not first:
        return many(count, "line")
    runs: list[list[int]] = []
    for line in first:
        if runs and line <= runs[-1][1] + 1:
            runs[-1][1] = line
        else:
            runs.append([line, line])
    parts: list[str] = []
    for start, end in runs:
        parts += [f"{start}-{end}"] if end > start + 1 else map(str, range(start, end + 1))
    if count > len(first):
        parts.append(f"{count - len(first):,} more")
    return f"{'line' if parts == [str(first[0])] else 'lines'} {joined(parts)}"
