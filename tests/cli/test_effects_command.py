import json
from pathlib import Path


def test_it_writes_the_picture_the_sources_and_studies_that_can_be_used(bidaku, monkeypatch):
    monkeypatch.setattr("bidaku.analysis.figures.charts.FORMATS", ["png"])
    asked = ["--learner", "tp", "--learner", "pursuit", "--set", "measure=btp", "--workers", 1]
    asked += ["--experiment", "perruchet2008", "--experiment", "benitez2020", "--participants", 8]
    printed = bidaku("effects", *asked, "--out", "found").stdout
    assert "tp (measure=btp)" in printed
    assert "Backward TPs alone are enough" in printed
    assert Path("found/effects.png").read_bytes().startswith(b"\x89PNG")
    assert "doi:10.3758/MC.36.7.1299" in Path("found/sources.csv").read_text("utf-8-sig")
    assert json.loads(Path("found/effects.json").read_text())["design"]["participants"] == 8
    bidaku("check", "found/studies/benitez2020")
