from pathlib import Path
from zipfile import ZipFile

from bidaku.app import studies
from bidaku.app.installation import open_installation
from tests.support.coding import CODED, take
from tests.support.figures import leave_undrawn


def test_a_sheet_goes_out_comes_back_twice_and_reaches_the_report(bidaku, monkeypatch):
    leave_undrawn(monkeypatch)
    analysis = '[{name: first, phase: say, formula: I(order == "other") ~ 1 + (1 | participant)}]'
    Path("coded.yaml").write_text(f"{CODED}analyses: {analysis}\n", encoding="utf-8")
    bidaku("launch", "coded.yaml")
    with open_installation() as lab, lab.database.read() as connection:
        for _ in range(3):
            take(lab, studies.named(connection, "coded"))
    assert "Say which code" in bidaku("coding-sheet", "coded", "--out", "a.zip", fails=True).output
    bidaku("coding-sheet", "coded", "--code", "order", "--out", "a.zip")
    with ZipFile("a.zip") as archive:
        header, *rows = archive.read("order.csv").decode().splitlines()
    for coder, others in [("ada", 12), ("bo", 18)]:
        filled = (row + ("other" if n < others else "noun-first") for n, row in enumerate(rows))
        Path("back.csv").write_text("\n".join([header, *filled]), encoding="utf-8")
        assert (
            "24 new codes" in bidaku("import-codes", "coded", "back.csv", "--coder", coder).output
        )
    assert "75.0%" in bidaku("agreement", "coded").output

    bidaku("export", "coded", "--out", "data")
    bidaku("analyze", "coded", "--out", "report")
    methods = Path("report/methods.txt").read_text(encoding="utf-8")
    assert "agreed on 75.0% of the 24 answers that both coded (Cohen's κ = 0.50)" in methods
