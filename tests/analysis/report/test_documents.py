import io
import re

import docx
import pytest

from bidaku.analysis.report.document.blocks import Document, Heading, Notice, Paragraph
from bidaku.analysis.report.document.formats import document_files
from bidaku.analysis.report.document.latex import as_latex
from bidaku.analysis.report.document.references import references_in
from bidaku.analysis.report.methods.sections import study_methods
from bidaku.analysis.report.methods.tense import in_future_tense
from bidaku.analysis.report.preregistration import preregistration
from bidaku.analysis.result_table import ResultTable
from bidaku.study import load_study
from tests.support.studies import tiny

AWKWARD = r"\input{x} 50% $a_b^c$ & # ~ <b>ʃ</b> ^^5c"
STAMP = "Simulated data: 3 simulated participants."


@pytest.fixture(scope="module")
def files():
    table = ResultTable("t", AWKWARD, [{AWKWARD: "[1]", "n": 1}, {AWKWARD: "*\x07", "n": 2}])
    blocks = [Heading(AWKWARD), Notice(AWKWARD, ["[a]"]), Paragraph(f"{AWKWARD}, p = .5"), table]
    return document_files(Document(AWKWARD, "", blocks, STAMP), "paper")


def test_users_text_stays_text_in_word_and_every_page_is_stamped(files):
    word = docx.Document(io.BytesIO(files["paper.docx"]))
    [said] = [each for each in word.paragraphs if each.text.endswith(".5")]
    assert said.text == f"{AWKWARD}, p = .5"
    assert [run.text for run in said.runs if run.italic] == ["p"]
    assert [cell.text for cell in word.tables[0].columns[0].cells] == [AWKWARD, "[1]", "* "]
    assert word.sections[0].header.paragraphs[0].text == STAMP


def test_users_text_stays_text_on_the_page_and_in_latex(files):
    assert b"<b>\xca\x83" not in files["paper.html"]
    latex = files["paper.tex"].decode()
    assert not re.search(r"\\input|\^\^|50%|\n\[|\\item \[", latex)
    assert r"\textbackslash{}input\{x\} 50\% \$a\_b" in latex
    assert STAMP in latex


def test_latex_loses_no_sign_that_a_font_may_lack():
    latex = as_latex(Document("", "", [Paragraph("−1 ʃ 漢字")]))
    assert r"\ensuremath{-}1 ʃ \otherscript{6F22}{U+6F22 U+5B57}{漢字}" in latex
    assert r"\DeclareRobustCommand{\otherscript}" in latex
    assert "otherscript" not in as_latex(Document("", "", [Paragraph("−1 ʃ˥")]))


def test_a_studys_own_reference_takes_the_place_of_a_known_one_of_its_author_and_year():
    own = ["Frank, A. (2010). A title. *A Journal, 1*, 2.", "Ábel, B. (1999). 2 * 3."]
    found = references_in("Frank et al. (2010) and Holm (1979)", own)
    assert [each.before[:9] for each in found] == ["Ábel, B. ", "Frank, A.", "Holm, S. "]
    assert [each.italic for each in found[:2]] == ["", "A Journal, 1"]


@pytest.mark.parametrize(
    ("text", "first_authors"),
    [
        ("After Kirby, Cornish & Smith (2008)", ["Kirby"]),
        ("as in Maye et al. (2002) and Maye and Gerken (2000)", ["Maye", "Maye"]),
        ("(Holm, 1979), and Hudson Kam & Newport (2005)", ["Holm", "Hudson Kam"]),
        ("Kirby (2008), Holm et al. (1979), Lee & Newport (2005)", []),
    ],
)
def test_only_the_cited_works_are_listed(text, first_authors):
    assert [work.before.partition(",")[0] for work in references_in(text)] == first_authors


@pytest.mark.parametrize(
    ("description", "opening"),
    [
        ("After Lee & Roy (2010). It is short.", "The study was based on Lee and Roy (2010). "),
        ("Experiment 2 of Lee et al. (2010).", "The study was based on Experiment 2 of Lee et al."),
        ("Unlike Lee (2010), it is short.", "The design"),
    ],
)
def test_the_study_followed_is_the_one_that_the_description_says_so_of(description, opening):
    methods = study_methods(tiny(description=f'"{description}"', factors="{group: [a, b]}"))
    assert methods["Design and materials"].startswith(opening)


@pytest.mark.parametrize(
    ("past", "future"),
    [
        (
            "Then participants heard it and rated it.",
            "Then participants will hear it and will rate it.",
        ),
        ("Words were heard and rated.", "Words will be heard and rated."),
        ("The prompt was “It was /had/.”", "The prompt will be “It was /had/.”"),
        ("Those who did not pass were not paid.", "Those who do not pass will not be paid."),
        ("Then participants hummed.", "Then participants will have hummed."),
    ],
)
def test_the_future_tense(past, future):
    assert in_future_tense(past) == future


@pytest.mark.parametrize("name", ["linzen2014-identity", "director-matcher", "overnight"])
def test_a_preregistration_has_no_past_and_no_settings(name):
    study = load_study(name)
    own = {study.shared.description, " ".join(study.shared.departures)}
    blocks = preregistration(study).blocks
    text = " ".join(x.text for x in blocks if isinstance(x, Paragraph) and x.text not in own)
    planned = sum(cell.design.participants_per_cell for cell in study.cells)
    assert f"The study will have {planned} participants" in text
    assert not re.search(
        r"\b(was|were|had|did|varied|analyses left)\b| = |study file", re.sub("“.*?”", "", text)
    )
    assert Heading("References") in blocks
