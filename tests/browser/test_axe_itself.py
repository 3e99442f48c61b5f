from tests.support.accessibility import NARROW, faults

PAGE = """<html lang="en"><title>Faults</title>
<style>@media (prefers-color-scheme: dark) { h1 { color: #eee } }</style>
<main><h1>Faint in the dark theme</h1><input style="width: 500px"></main>"""


def test_the_check_of_accessibility_finds_faults_in_either_theme(new_page):
    (page := new_page(**NARROW)).set_content(PAGE)
    unlabelled, faint, too_wide = faults(page)
    assert (unlabelled[0], faint[:2]) == ("label", ["dark", "color-contrast"])
    assert too_wide == "scrolls sideways"
