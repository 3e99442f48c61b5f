import shutil

import pytest

from bidaku.models import compiled

MATCHES = "bidaku.models.morphophonology.search.lexicon.matches"


@pytest.mark.parametrize(
    ("edited", "is_outdated"),
    [
        ("language/rewriting.py", True),
        ("models/morphophonology/search/encoding/derivations.py", True),
        ("models/compiled.py", True),
        ("models/morphophonology/search/restarts.py", False),
    ],
)
def test_a_change_to_code_that_kernels_paste_in_outdates_their_cache(
    edited, is_outdated, tmp_path, monkeypatch
):
    for folder in ("bidaku/language", "bidaku/models"):
        shutil.copytree(
            compiled._ROOT / folder, tmp_path / folder, ignore=lambda *_: ["__pycache__"]
        )
    monkeypatch.setattr(compiled, "_ROOT", tmp_path)
    digest = compiled._source_digest.__wrapped__
    before = digest(MATCHES)
    with (tmp_path / "bidaku" / edited).open("a") as source:
        source.write("\n")
    assert (digest(MATCHES) != before) == is_outdated
