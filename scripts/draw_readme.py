"""Draw what the README's study gives: python -m scripts.draw_readme"""

import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

from playwright.sync_api import sync_playwright

import bidaku
from scripts.pictures import save_small
from tests.support.manual import ROOT, fenced
from tests.support.studies import study_of


def main() -> None:
    study = study_of(dict(fenced(ROOT / "README.md"))["yaml"], "stream")
    pilot = bidaku.simulate(study, 24, learner="tp", lapse=0.6)
    with TemporaryDirectory() as folder, sync_playwright() as playwright:
        bidaku.report(pilot).save(folder)
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 620, "height": 842})
        page.goto(Path(folder, "report.html").as_uri())
        save_small(page.screenshot(), ROOT / "docs/images/readme.png")


if __name__ == "__main__":
    main()
