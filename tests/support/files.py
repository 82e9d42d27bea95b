"""Small projects on disk, byte for byte."""


def write_tree(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(text if isinstance(text, bytes) else text.encode())
    return folder


def read_tree(folder, names):
    return {name: (folder / name).read_bytes().decode() for name in names}
