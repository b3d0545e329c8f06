"""Shorthands for the `command` fixture."""

import csv
import io
import json


def audit(command, content, *options, group="real"):
    """The JSON report."""
    status, out, err = command("audit", content, "--group", group, "--json", *options)
    assert status in (0, 1), err
    report = json.loads(out)
    assert status == (report["conflicts"] > 0)
    return report


def refusal(command, name, content, *options):
    """The one line with which a command turns its input down."""
    status, out, err = command(name, content, *options)
    assert (status, out, err.count("\n")) == (2, "", 1), (out, err)
    return err


def csv_rows(text):
    return list(csv.reader(io.StringIO(text, newline="")))
