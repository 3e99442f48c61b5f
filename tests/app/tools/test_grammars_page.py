"""The tool that learns a lexicon and rules."""

import io
import re

import pytest

from bidaku.app import jobs
from bidaku.models.morphophonology.induction import score
from bidaku.models.morphophonology.problem import Given, read_problem
from tests.support.dashboard import Experimenter, contents
from tests.support.pages import on_sqlite
from tests.support.tools import download, run, shown

STEMS = {"rat": "rad", "kot": "kot", "dom": "dom", "sat": "sad", "grip": "grib", "sup": "sup"}
WORDS = "\n".join(f"{bare}\n{stem}a\n{stem}u" for bare, stem in STEMS.items())
OWN = "stem: rad, kot, dom, sad, grib, sup\nsuffix: 0, a, u\nd -> t / _ #"


@pytest.fixture
def owner(app):
    return Experimenter(app, "owner")


def test_pasted_words_get_a_grammar_that_her_own_is_then_compared_with(lab, owner):
    page = owner.post("/grammars", {"pasted": WORDS}).location
    assert "18 different words" in shown(owner.get(page))
    text = run(lab, owner, page)
    assert "[-sonorant] → [-voice] / _ #" in text
    assert "Weights: total = " in text
    learned = download(owner, page, "grammar.json").json
    saved = Given("saved", download(owner, page, "grammar.txt").data)
    again = score(read_problem(Given("words", WORDS.encode()), grammars=[saved]))
    assert again["total_bits"] == pytest.approx(learned["total_bits"])

    text = run(lab, owner, page, action="score", own=OWN, asked="sat, zuba")
    assert "cannot derive 1 of the words, so its total is infinite: grip." in text
    assert "[zuba] needs a new morpheme: /zub/." in text
    compared = download(owner, page, "grammar.json").json
    assert [compared[key] for key in ("grammar", "seconds")] == [
        learned[key] for key in ("grammar", "seconds")
    ]
    assert compared["others"][0]["total_bits"] is None


@on_sqlite
def test_uploaded_features_and_settings_are_used_and_their_text_stays_text(lab, owner):
    files = {
        "words": ("words.txt", "<b>a\n<b>".encode("utf-16")),
        "features": ("<i>.csv", b"segment;syllabic\n<b>;-\na;+"),
        "settings": ("settings.csv", b"key,value\ndata_weight,25\ntarget_total_bits,1"),
    }
    sent = {field: (io.BytesIO(content), name) for field, (name, content) in files.items()}
    page = owner.post("/grammars", sent).location
    assert re.search(r'name="data_weight"[^>]* value="25"', owner.get(page).text)
    text = run(lab, owner, page, action="score", own="stem: <b>\nsuffix: 0, a", data_weight="25")
    assert "+ 25 × data" in text
    assert "/<b>+a/" in text
    assert not re.search("<[bi]>", owner.get(page).text)


@on_sqlite
def test_stopping_keeps_the_best_grammar_so_far(lab, owner, monkeypatch):
    page, show_so_far = owner.post("/grammars", {"example": "turkish"}).location, jobs.show_so_far

    def show_then_stop(*arguments):
        show_so_far(*arguments)
        assert "Best grammar so far" in shown(owner.get(page))
        owner.post(f"{page}/stop")
        raise jobs.Stopped

    monkeypatch.setattr(jobs, "show_so_far", show_then_stop)
    assert "Stopped. This is the best grammar" in run(lab, owner, page)
    assert "stopped after" not in shown(owner.get(page))
    assert "best so far was found after" in download(owner, page, "grammar.txt").text
    assert len(download(owner, page, "grammar.json").json["derivations"]) == 80
    assert "/evler/ [evler]" in run(lab, owner, page, action="score", asked="evler")


@on_sqlite
def test_a_mistake_is_named_at_once_and_what_was_typed_is_kept(lab, owner):
    refusal = owner.post("/grammars", {"pasted": "rat\nǂa"})
    assert "Pasted words:2: “ǂ” in “ǂa” is not in the feature table" in shown(refusal)
    assert "rat\nǂa</textarea>" in refusal.text
    assert "Paste the words or choose a file" in shown(owner.post("/grammars"))
    page = owner.post("/grammars", {"pasted": WORDS}).location
    for form, message in [
        ({"own": "stem: rad\nd -> [-voise]"}, "your grammar:2: there is no feature `voise`"),
        ({"own": OWN, "word_boundary": "no"}, "needs the setting `word_boundary`"),
        ({"asked": "ǂa"}, "“ǂ” in “ǂa” is not in the feature table"),
        ({"action": "score"}, "There is no grammar to score"),
        ({"time_limit": "5000"}, "time_limit: should be less than or equal to 3600"),
        ({"data_weight": "0"}, "data_weight: should be greater than 0"),
    ]:
        reply = owner.post(page, form)
        assert (reply.status_code, message in shown(reply)) == (400, True), message
    assert contents(lab)["jobs"] == []


@on_sqlite
def test_the_columns_that_she_chooses_are_those_that_the_job_reads(lab, owner):
    pasted = "ipa_a,ipa_b\nrat,kot\nrata,kota"
    assert "choose it with the field “word”" in shown(owner.post("/grammars", {"pasted": pasted}))
    page = owner.post("/grammars", {"pasted": pasted, "column.word": "ipa_b"}).location
    assert "/kot+a/" in run(lab, owner, page, action="score", own="stem: kot\nsuffix: 0, a")
