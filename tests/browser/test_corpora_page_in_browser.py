from zipfile import ZipFile

import pytest
from playwright.sync_api import expect

from tests.support.corpora import sentences
from tests.support.visitor import log_in_as_admin


def choose(page, name, content):
    page.get_by_label("Text files").set_input_files(
        {"name": name, "mimeType": "text/plain", "buffer": content}
    )
    page.get_by_role("button", name="Upload").click()


@pytest.mark.parametrize("new_settings", ["sqlite"], indirect=True)
def test_a_modeller_uploads_a_corpus_and_compares_two_tiers(lab, server, new_page):
    page = log_in_as_admin(new_page(viewport={"width": 800, "height": 900}), lab, server.url)
    page.get_by_role("link", name="Corpora").click()
    choose(page, "adam.cha", b"@Begin\n*MOT:\tlook at that .\n@End\n")
    expect(page.get_by_text("adam.cha looks like a CHAT transcript")).to_be_visible()

    choose(page, "עברית.txt", "\r\n".join(sentences()).encode("utf-16"))
    expect(page.get_by_text("Read as words; 60 utterances")).to_be_visible()
    page.get_by_label("PUDDLE", exact=True).get_by_role("checkbox").first.uncheck()
    page.get_by_role("checkbox", name="consonants").last.check()
    page.get_by_role("button", name="Run").click()
    everything = page.get_by_role("link", name="Download everything")
    expect(everything).to_be_visible(timeout=120_000)
    expect(page.get_by_role("group", name="Scores")).to_contain_text("DiBS (supervised)")
    figure = page.get_by_role("img", name="Scores: עברית")
    expect(figure).to_have_js_property("complete", True)
    assert figure.evaluate("image => image.naturalWidth") > 0
    assert page.evaluate("document.documentElement.scrollWidth") <= 800
    with page.expect_download() as download:
        everything.click()
    with ZipFile(download.value.path()) as archive:
        assert "segmentations/corpus1_consonants_DiBS-supervised.txt" in archive.namelist()
