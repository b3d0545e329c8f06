"""Shorthands for the `command` fixture."""

import csv
import io
import json
import re
import shlex


def audit(command, content, *options, group="real"):
    """The JSON report."""
    status, out, err = command("audit", content, "--group", group, "--json", *options)
    assert status in (0, 1), err
    report = json.loads(out)
    assert status == (report["conflicts"] > 0 or not report.get("passed", True))
    return report


def refusal(command, name, content, *options):
    """The one line with which a command turns its input down."""
    status, out, err = command(name, content, *options)
    assert (status, out, err.count("\n")) == (2, "", 1), (out, err)
    return err


def csv_rows(text):
    return list(csv.reader(io.StringIO(text, newline="")))


def sets_of(command, content, *options):
    """What `components` finds, as a list of keys for each set."""
    status, out, err = command("components", content, *options)
    assert status == 0, err
    sets = {}
    for key, label, *_ in csv_rows(out)[1:]:
        sets.setdefault(label, []).append(key)
    return list(sets.values())


def advised(message, option):
    """The first mention of an option, with its value, as a user would type it."""
    value = re.search(rf"{option} ('[^']*'|\S+)", message)[1]
    return [option, *shlex.split(value.rstrip(",;.") or value[0])]
