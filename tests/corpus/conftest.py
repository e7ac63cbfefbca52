import pytest


@pytest.fixture
def save(tmp_path):
    """Write text, byte for byte, to a file of this name."""

    def save(name, content, encoding="utf-8"):
        path = tmp_path / name
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode(encoding))
        return path

    return save
