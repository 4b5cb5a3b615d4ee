"""For the tests that change the files of a home."""


def contents(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}
