"""Text is UTF-8, or what its byte-order mark or --encoding says. Nothing is guessed."""

import gzip
from pathlib import Path

import pytest
from commands import advised, refusal, sets_of

COMMANDS = [("components", "--columns", "a,b"), ("audit", "--group", "real")]


def test_two_files_in_one_code_page(command):
    first = "left,right\nHélène,Dave\nIrène,Gina\nGina,Bob\nBob,Frank\n"
    Path("one").write_bytes(first.encode("cp1252"))
    Path("two").write_bytes("left,right\nHélène,Gina\nAnn,Bob\nEve,Eve\nCarl,Bob".encode("cp1252"))
    options = "one", "two", "--header"
    message = refusal(command, "components", None, *options)
    assert message.startswith("one:2: ") and "save the file as UTF-8" in message
    assert sets_of(command, None, *options, *advised(message, "--encoding")) == [
        ["Hélène", "Dave", "Irène", "Gina", "Bob", "Frank", "Ann", "Carl"],
        ["Eve"],
    ]


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_accents_far_down(command, pack):
    table = pack(("a,b\r\n" * 5000 + "Müller,c").encode("cp1252"))
    message = refusal(command, "components", table, "--no-header")
    assert message.startswith("in:5001: ")
    assert sets_of(command, table, "--no-header", *advised(message, "--encoding"))[1][0] == "Müller"


def test_a_stray_byte_among_the_keys(command):
    Path("keys").write_bytes("id\nJosé\n".encode() + b"O\x92Neil\n")
    assert refusal(command, "components", "1,2", "--keys", "keys").startswith("keys:3: ")


@pytest.mark.parametrize("call", COMMANDS)
@pytest.mark.parametrize("key", ["Città", "café"])
@pytest.mark.parametrize(("encodings", "line"), [("utf-8 cp1252", 4), ("cp1252 utf-8", 2)])
def test_two_encodings_in_one_file_are_refused_with_or_without_the_option(
    command, call, key, encodings, line
):
    parts = f"a,b,d\n{key},x,1\nx,y,1\n", f"{key},y,3\n"
    table = b"".join(map(str.encode, parts, encodings.split()))
    message = refusal(command, call[0], table, *call[1:])
    assert message.startswith(f"in:{line}: ")
    message = refusal(command, call[0], table, *call[1:], *advised(message, "--encoding"))
    assert "is also spelled" in message


@pytest.mark.parametrize("marked", ["utf-8", "utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"])
def test_the_option_applies_to_the_keys_and_a_mark_outranks_it(command, marked):
    Path("keys").write_bytes("id\nZoë\nRené".encode("cp1252"))
    options = "--no-header", "--keys", "keys", "--encoding", "cp1252"
    found = sets_of(command, "\ufeffRené,Łukasz".encode(marked), *options)
    assert found == [["Zoë"], ["René", "Łukasz"]]


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be", "utf-32-le"])
def test_wide_text_with_no_mark_does_not_pass_for_utf8(command, encoding):
    table = "ann,bo\nbo,cy\n".encode(encoding)
    assert "--encoding" in refusal(command, "components", table, "--no-header")
    assert sets_of(command, table, "--encoding", encoding) == [["ann", "bo", "cy"]]
