"""Judges' files, read in place."""

import lzma


def cases(folder, pattern="*.in"):
    paths = sorted(folder.glob(pattern))
    assert paths
    return [(path, path.with_name(path.name.replace(".in", ".out"))) for path in paths]


def judge(data, problem, solver):
    for question, answer in cases(data / "library-checker" / problem, "*.in.xz"):
        header, *lines = map(
            str.split, lzma.decompress(question.read_bytes()).decode().splitlines()
        )
        found = [str(word) for result in solver(int(header[0]), lines) for word in result]
        assert found == lzma.decompress(answer.read_bytes()).decode().split(), question.name


def numbers(lines):
    return (map(int, line) for line in lines)
