"""Telling the logger `rootward` how a long call is getting on."""

from time import monotonic

from .lazy import LazyModule

logging = LazyModule("logging")

# Seconds between two reports. Within these limits, each wait is half the time taken so far.
SHORTEST_WAIT, LONGEST_WAIT = 1.0, 30.0


class Progress:
    """One call's reports, at the level INFO. A short call makes none."""

    def __init__(self) -> None:
        self._start = monotonic()
        self._due = SHORTEST_WAIT

    def report(self, message: str, *args: object) -> None:
        """Log a message as `Logger.info` does, if one is due. It may be called at any rate."""
        if (elapsed := monotonic() - self._start) >= self._due:
            self._due = elapsed + min(max(SHORTEST_WAIT, elapsed / 2), LONGEST_WAIT)
            logging.getLogger("rootward").info(f"{message}, after %.0f s", *args, elapsed)
