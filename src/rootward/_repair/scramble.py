"""Chance that is the same on every run, and on both backends."""

WORD = 2**64 - 1


def scramble(x: int) -> int:
    """32 bits that look random."""
    x = x * 0x9E3779B97F4A7C15 & WORD
    return ((x ^ x >> 32) * 0xD6E8FEB86659FD93 & WORD) >> 32
