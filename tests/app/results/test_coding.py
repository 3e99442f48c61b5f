"""Coding on the dashboard and by sheet, and what it puts in the export."""

import csv
import html
import io
import json
import re
from zipfile import ZipFile

import openpyxl
import pytest

from bidaku.analysis.coding.summary import coding_summary
from bidaku.analysis.exclusions import Inclusion
from bidaku.app import jobs, studies
from bidaku.app.accounts import roles
from bidaku.app.building.launch import launch
from bidaku.app.participants.runs import exclude
from bidaku.app.results.anonymity import Anonymity
from bidaku.app.results.basis import basis_of, what_changed
from bidaku.app.results.coding.labels import AnswerId, answer_of, label_of
from bidaku.app.results.coding.sheets import import_sheet, sheet_zip
from bidaku.app.results.datasets import dataset
from bidaku.app.results.erasure import erase
from bidaku.app.results.views import coding
from bidaku.errors import UserError
from tests.support.coding import CODED, speaker_of, take
from tests.support.dashboard import Experimenter, contents
from tests.support.pages import on_sqlite
from tests.support.studies import exported, rows_of, study_of

HERE = "/studies/tiny/coding"


@pytest.fixture
def launched(lab):
    launched = launch(lab, study_of(CODED))
    take(lab, launched)
    take(lab, launched)
    return launched


@pytest.fixture
def member(lab, app, launched):
    Experimenter(app, "admin")

    def add(name, role="coder"):
        person = Experimenter(app, name)
        with lab.database.write() as connection:
            roles.set_role(connection, launched.id, person.account.id, role)
        return person

    return add


def offered(person, code="order", queue="new", **more):
    page = person.get(f"{HERE}/codes/{code}", query_string={"queue": queue, **more}).text
    return json.loads(html.unescape(re.search("data-batch='(.*?)'", page)[1]))["answers"]


def give(person, answer, value, code="order"):
    return person.post(f"{HERE}/codes/{code}", {"answer": answer["label"], "value": value})


def row_of(lab, launched, answer, **options):
    wanted = tuple(map(str, answer_of(lab.secret, answer["label"])))
    rows = exported(lab, launched, **options)
    return next(x for x in rows if (x["participant"], x["trial"]) == wanted)


def sheet(lab, launched, code="order", queue="new"):
    archive = ZipFile(io.BytesIO(b"".join(sheet_zip(lab, launched.id, code, queue))))
    return rows_of(archive.read(f"{code}.csv")), archive


def saved(rows, encoding="utf-8", delimiter=","):
    writer = csv.DictWriter(text := io.StringIO(), list(rows[0]), delimiter=delimiter)
    writer.writeheader()
    writer.writerows(rows)
    return text.getvalue().encode(encoding, "replace")


def test_a_label_tells_nothing_and_no_slip_makes_it_anothers():
    labels = [label_of("secret", AnswerId(7, trial)) for trial in range(1, 200)]
    assert all(len({label[place] for label in labels}) > 25 for place in range(24))
    assert answer_of("secret", labels[4].upper()) == (7, 5)
    assert answer_of("another", labels[4]) is None
    slips = {labels[0][:i] + x + labels[0][i + 1 :] for i in range(24) for x in "az27é"}
    assert not any(answer_of("secret", slip) for slip in slips - {labels[0]})


def test_a_transcription_reaches_the_row_of_the_recording_that_was_heard(lab, launched, member):
    ada = member("ada")
    keys = {(x["participant"], x["trial"]): x for x in exported(lab, launched)}
    for answer in offered(ada, "transcription"):
        who, trial = speaker_of(ada.get(answer["sound"]).data)
        row = keys[str(who), str(trial)]
        words = [row["noun"].replace("ʃ", "sh"), row["adjective"]]
        give(ada, answer, " ".join(words if who == 1 else words[::-1]), "transcription")
    said = [x for x in exported(lab, launched) if x["phase"] == "say"]
    found = [(x["participant"], x["correct"], x["order"], x["order_status"]) for x in said]
    wanted = [("1", "1", "noun-first", "derived"), ("2", "0", "adjective-first", "derived")]
    assert found == [wanted[0]] * 4 + [wanted[1]] * 4
    assert all(x["response"] == x["transcription"] != "" for x in said)
    assert [x["typed"] for x in offered(ada)] == ["a private remark"] * 8


def test_a_disagreement_is_empty_until_it_is_settled_and_again_if_a_code_changes(
    lab, launched, member
):
    ada, bo, eve = member("ada"), member("bo"), member("eve", "editor")

    def standing():
        row = row_of(lab, launched, answer)
        return row["order"], row["order_status"], row["order_coders"]

    give(ada, answer := offered(ada)[0], "other")
    assert standing() == ("other", "single", "1: other")
    assert (offered(bo, queue="second"), offered(ada, queue="second")) == ([answer], [])
    assert give(eve, answer, "other", "order/settle").status_code == 400
    give(bo, answer, "noun-first")
    assert standing() == ("", "disputed", "1: other | 2: noun-first")
    assert offered(eve, queue="disputed")[0]["rivals"] == ["noun-first", "other"]
    give(eve, answer, "other", "order/settle")
    give(bo, answer, "noun-first")
    assert standing() == ("other", "settled", "1: other | 2: noun-first")
    give(bo, answer, "adjective-first")
    assert standing()[:2] == ("", "disputed")
    eve.post(f"{HERE}/codes/order/withdraw", {"coder": "bo"})
    assert standing() == ("other", "single", "1: other")


@on_sqlite
def test_each_coder_has_an_order_of_their_own_in_batches(lab, member, monkeypatch):
    ada, bo = member("ada"), member("bo")
    hers, his = ([x["label"] for x in offered(each)] for each in (ada, bo))
    assert hers != his
    assert sorted(hers) == sorted(his)
    assert (ids := [answer_of(lab.secret, x) for x in hers]) != sorted(ids)
    monkeypatch.setattr(coding, "BATCH", 10)
    assert [x["label"] for x in offered(ada) + offered(ada, after=hers[9])] == hers


@on_sqlite
def test_the_answers_of_somebody_who_is_excluded_are_not_offered(lab, member):
    with lab.database.write() as connection:
        exclude(connection, 1, "asleep")
    assert {answer_of(lab.secret, x["label"]).run_id for x in offered(member("ada"))} == {2}


@on_sqlite
def test_a_coder_gets_only_the_coding_and_a_viewer_none_of_it(lab, app, launched, member):
    people = {role: member(role, role) for role in ("coder", "viewer", "editor")}
    people |= {"outsider": Experimenter(app, "outsider")}
    label = next(x["label"] for x in offered(people["coder"]) if x["sound"])
    values = {"name": "tiny", "code": "order", "label": label, "file": "trials.csv"}
    values["action"] = "add"
    for_coders = {"coding.overview", "coding.work", "coding.sound", "coding.save"}
    before = contents(lab)
    for rule in (each for each in app.url_map.iter_rules() if "/studies/<name>" in each.rule):
        path = rule.build({key: values.get(key, 1) for key in rule.arguments})[1]
        is_coding = rule.endpoint.startswith("coding.")
        allowed = {"editor", *["coder"] * (rule.endpoint in for_coders)}
        for role in people if is_coding else ["coder"]:
            with (people[role].get if "GET" in rule.methods else people[role].post)(path) as reply:
                assert (reply.status_code in (403, 404)) != (role in allowed), (role, path)
    assert people["coder"].get(f"{HERE}/codes/order?queue=disputed").status_code == 403
    assert f'href="{HERE}"' in people["coder"].get("/").text
    assert contents(lab) == before


@on_sqlite
def test_one_studys_coder_cannot_hear_or_code_anothers_answers(lab, member):
    ada = member("ada")
    other = take(lab, launch(lab, study_of(CODED, "other")))
    label = label_of(lab.secret, AnswerId(other, 2))
    assert ada.get(f"{HERE}/codes/order/{label}.wav").status_code == 404
    assert give(ada, {"label": label}, "other").status_code == 400
    assert not contents(lab)["codes"]


@on_sqlite
@pytest.mark.parametrize(
    ("code", "value"),
    [("order", "first"), *(("transcription", x) for x in (" ", "a|b", "a" * 2001))],
)
def test_a_value_that_is_no_code_is_refused(lab, member, code, value):
    ada = member("ada")
    assert give(ada, offered(ada, code)[0], value, code).status_code == 400
    assert not contents(lab)["codes"]


@on_sqlite
def test_anonymous_data_has_categories_and_scores_but_nothing_that_was_said(lab, launched, member):
    ada = member("ada")
    give(ada, answer := offered(ada, "transcription")[0], "my name is Kim", "transcription")
    give(ada, answer, "other")
    row = row_of(lab, launched, answer, anonymity=Anonymity())
    assert (row["order"], row["correct"]) == ("other", "0")
    assert "Kim" not in str(row)
    row = row_of(lab, launched, answer, anonymity=Anonymity(with_typed_answers=True))
    assert row["transcription"] == row["response"] == "my name is Kim"
    assert "ada" not in str(row)
    assert set(row) <= {x["column"] for x in exported(lab, launched, "codebook.csv")}


@on_sqlite
def test_codes_are_changed_on_a_live_study_and_nothing_is_lost(lab, launched, member):
    ada = member("ada", "editor")
    give(ada, answer := offered(ada)[0], "other")
    assert launch(lab, study_of(CODED.replace("other:", "neither:"))).version == 1
    assert row_of(lab, launched, answer)["order_status"] == "uncoded"
    assert "no longer lists other" in ada.get(HERE).text
    assert launch(lab, study_of(CODED + "seed: 2\n")).version == 2
    assert row_of(lab, launched, answer)["order"] == "other"


def test_a_result_is_out_of_date_once_a_code_is_added(lab, launched, member):
    ada, arguments = member("ada"), {"kind": "person"}
    with lab.database.read() as connection:
        selection = studies.selection_of(connection, launched)
        basis = basis_of(connection, selection, "report", arguments)
    job = jobs.claim(lab, jobs.submit(lab, "report", "topic", arguments, study_id=launched.id))
    jobs.finish(lab, job, jobs.Outcome({"basis": basis}, {}))

    def change():
        with lab.database.read() as connection:
            return what_changed(connection, selection, jobs.of_topic(lab, connection, "topic")[1])

    assert not change()
    give(ada, offered(ada)[0], "other")
    assert "coded further" in change()


def test_a_sheet_goes_out_blind_and_two_come_back_with_their_agreement(lab, launched):
    rows, archive = sheet(lab, launched)
    assert list(rows[0]) == ["answer_id", "audio_file", "typed_answer", "noun", "order"]
    for row in (each for each in rows if each["audio_file"]):
        assert speaker_of(archive.read(row["audio_file"])) == answer_of(
            lab.secret, row["answer_id"]
        )
    assert len({entry.date_time for entry in archive.infolist()}) == 1
    hers = [x | {"order": "Other" if i < 8 else "noun-first"} for i, x in enumerate(rows)]
    assert import_sheet(lab, launched.id, saved(hers, delimiter=";"), "a.csv", "Ada").added == 16
    assert import_sheet(lab, launched.id, saved(hers[::-1]), "a.csv", "ada ").unchanged == 16
    book = openpyxl.Workbook()
    book.active.append(["Answer ID", "Order", "remarks"])
    for index, row in enumerate(sheet(lab, launched, queue="second")[0]):
        book.active.append([row["answer_id"], {0: "other", 1: "noun-first"}.get(index // 6)])
    book.save(file := io.BytesIO())
    assert import_sheet(lab, launched.id, file.getvalue(), "b.xlsx", "bo").added == 12
    data = dataset(lab, launched, Inclusion())
    summary = coding_summary(data.table, data.study)
    assert "agreed on 83.3% of the 12 answers that both coded (Cohen's κ = 0.67)" in summary.methods
    assert "disagree on the `order` of 2 answers" in summary.missing[-1]


@on_sqlite
@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda rows: rows[2].update(transcription="ʃami"), r"a.csv:4: “\?ami”.*CSV UTF-8"),
        (lambda rows: rows[2].update(answer_id=""), "a.csv:4: this code has no label"),
        (lambda rows: rows[2].update(answer_id="a" * 24), "a.csv:4: .* is no answer's label"),
        (lambda rows: rows[2].update(audio_file=rows[3]["audio_file"]), "a.csv:4: .*sorted"),
        (lambda rows: rows.append(rows[0] | {"transcription": "zo"}), "a.csv:10: line 2 gives"),
        (lambda rows: [x.update(transcription="") for x in rows], "no code filled in"),
        (lambda rows: [x.update(said=x.pop("transcription")) for x in rows], "no column named"),
    ],
)
def test_a_sheet_with_a_wrong_line_stores_nothing(lab, launched, change, message):
    rows = [x | {"transcription": "kolu fu"} for x in sheet(lab, launched, "transcription")[0]]
    change(rows)
    with pytest.raises(UserError, match=message):
        import_sheet(lab, launched.id, saved(rows, "cp1252"), "a.csv", "ada")
    assert not contents(lab)["codes"]


@on_sqlite
def test_syllables_that_look_like_units_or_totals_are_kept(lab, launched):
    said = ["ms", "na", "0", "-", "=ba", "NA", "sum", "total"]
    rows = sheet(lab, launched, "transcription")[0]
    rows = [
        {"transcription": x, "answer_id": row["answer_id"]}
        for x, row in zip(said, rows, strict=True)
    ]
    import_sheet(lab, launched.id, saved(rows), "a.csv", "ada")
    assert [row.value for row in contents(lab)["codes"]] == said


def test_a_sheet_changes_earlier_codes_only_if_asked_and_outlasts_an_erasure(lab, launched, member):
    eve, rows = member("eve", "editor"), sheet(lab, launched)[0]

    def upload(value, **form):
        file = io.BytesIO(saved([x | {"order": value} for x in rows])), "back.csv"
        return eve.post(f"{HERE}/sheet", {"sheet": file, "coder": "ada", **form})

    assert upload("other").status_code == 302
    refusal = upload("noun-first")
    assert (refusal.status_code, "back.csv:2: ada has already" in refusal.text) == (400, True)
    erase(lab, launched.id, 1)
    assert {row.run_id for row in contents(lab)["codes"]} == {2}
    upload("noun-first", replace="on")
    assert "8 in place of earlier ones; 8 left out" in eve.get(HERE).text
    assert {x["order"] for x in exported(lab, launched)} == {"", "noun-first"}


CHAIN = """
    title: A chain
    chains: {count: 1, generations: 2, from: test}
    items: {rows: [{meaning: cup, label: kimo}, {meaning: hat, label: lupa}]}
    phases:
      - {name: training, task: listen, play: none, show: [meaning, label]}
      - {name: test, task: typed, play: none, show: meaning, key: label, alphabet: a-z}
"""


@on_sqlite
def test_what_one_person_typed_is_as_private_where_the_next_one_saw_it(lab, app):
    launched = launch(lab, study_of(CHAIN))
    take(lab, launched, "kimberley")
    second = take(lab, launched, "other")
    Experimenter(app, "admin")
    viewer = Experimenter(app, "viewer")
    with lab.database.write() as connection:
        roles.set_role(connection, launched.id, viewer.account.id, "viewer")
    assert "kimberley" in {x["label"] for x in exported(lab, launched)}
    for path in ("data/trials.csv", f"participants/{second}"):
        reply = viewer.get(f"/studies/tiny/{path}")
        assert (reply.status_code, "kimberley" in reply.text) == (200, False)
    assert "kimo" in {x["label"] for x in exported(lab, launched, anonymity=Anonymity())}
