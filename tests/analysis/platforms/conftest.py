import pytest

from bidaku.notes import collecting


@pytest.fixture
def save(tmp_path):
    def written(name, content, encoding="utf-8"):
        (path := tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode(encoding))
        return path

    return written


@pytest.fixture
def said():
    with collecting() as notes:
        yield notes
