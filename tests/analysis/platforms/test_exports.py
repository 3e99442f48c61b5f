"""Qualtrics, Gorilla, PsychoPy and R."""

import csv
import io

import openpyxl
import pytest

from bidaku.analysis.layout import Layout
from bidaku.analysis.trial_files import read_dataset
from bidaku.errors import UserError
from tests.analysis.platforms.reading import rows


def as_text(table, delimiter=","):
    csv.writer(text := io.StringIO(), delimiter=delimiter).writerows(table)
    return text.getvalue()


def as_workbook(table):
    workbook = openpyxl.Workbook()
    for row in table:
        workbook.active.append(row)
    workbook.save(file := io.BytesIO())
    return file.getvalue()


NAMES = ["StartDate", "Status", "IPAddress", "Finished", "ResponseId", "Q1_1", "Q1_2", "Q2", "arm"]
SURVEY = [
    NAMES,
    [
        "Startdatum",
        "Typ",
        "IP",
        "Beendet",
        "Antwort-ID",
        "Ein Wort?\nwug",
        "Und, „blick“?",
        "?",
        "arm",
    ],
    [f'{{"ImportId":"{name}"}}' for name in NAMES],
    ["2024-01-01", "Survey Preview", "", "True", "R_0", "Yes", "Yes", "Yes", "a"],
    ["2024-01-02", "IP Address", "192.0.2.1", "True", "R_1", "Yes", "No", "No", "a"],
    ["2024-01-03", "IP Address", "192.0.2.2", "False", "R_2", "No", "", "Yes", "b"],
]
SURVEYS = {
    "a.csv": as_text(SURVEY).encode("utf-8-sig"),
    "a.tsv": as_text(SURVEY, "\t").encode("utf-16"),
    "a.xlsx": as_workbook(SURVEY[:2] + SURVEY[3:]),
    "joined.csv": as_text(SURVEY[:5] + SURVEY[:3] + SURVEY[5:]).encode(),
}


@pytest.mark.parametrize("name", SURVEYS)
def test_qualtricss_headings_and_previews_are_no_answers(save, said, name):
    assert rows(save(name, SURVEYS[name]), "q1_1 participant") == ["Yes|R_1", "No|R_2"]
    assert "previews and generated test responses (1)" in " ".join(said)
    assert "--only 'finished!=False'" in said[-1]


def test_qualtricss_legacy_format_names_its_columns_in_the_second_row(save):
    path = save("a.csv", "V1,V2,Q1,\nResponseID,Finished,A word?,\nR_1,1,2,\n")
    assert rows(path, "q1 finished participant") == ["2|1|R_1"]


def test_the_legacy_formats_previews_are_known_by_their_status(save):
    path = save("a.csv", "V1,V2,Q1\nResponseID,Status,A word?\nR_1,1,2\nR_2,0,1\n")
    assert rows(path, "q1 participant") == ["1|R_2"]


def test_a_column_for_each_trial_is_stacked(save):
    path, stack = save("a.csv", SURVEYS["a.csv"]), {"old": ["Q1_*"], "new": ["Q2"]}
    data = read_dataset(path, Layout(task="yes-no", factors=["arm"], stack=stack))
    assert data.table.frame[
        ["participant", "item", "condition", "response"]
    ].to_numpy().tolist() == [
        ["R_1", "q1_1", "old", "yes"],
        ["R_1", "q1_2", "old", "no"],
        ["R_1", "q2", "new", "no"],
        ["R_2", "q1_1", "old", "no"],
        ["R_2", "q2", "new", "yes"],
    ]
    assert "ipaddress" not in data.table.frame
    with pytest.raises(UserError, match=r"a.csv, line 6, column status: `response` should be yes"):
        read_dataset(path, Layout(task="yes-no", stack={"": ["status"]}))


GORILLA_1 = """\
Participant Private ID,Trial Number,Screen Name,Zone Type,Response,Attempt,Correct,Timed Out,word
71,BEGIN TASK,,,,,0,,
71,1,ask,content_web_audio,AUDIO STARTED,1,0,,wug
71,1,ask,response_keyboard,f,1,1,,wug
71,2,cross,fixation,,,0,,dax
71,2,ask,timelimit_screen,,,0,1,dax
71,3,ask,response_keyboard,j,,0,,fep
71,END TASK,,,,,0,,
END OF FILE
"""
GORILLA_2 = """\
Participant Private ID,Trial Number,Screen,Response Type,Response,Correct,Spreadsheet: word
71,,,info,BEGIN,,
71,1,cross,continue,,1,wug
71,1,ask,response,f,1,wug
71,2,ask,timedOut,,0,dax
71,3,ask,action,k,0,fep
71,3,ask,response,j,0,fep
END OF FILE,,,,,,
"""


@pytest.mark.parametrize(("text", "word"), [(GORILLA_1, "word"), (GORILLA_2, "spreadsheet..word")])
def test_gorillas_other_screens_are_not_wrong_answers(save, said, text, word):
    assert rows(save("a.csv", text), f"correct participant {word}") == ["1|71|wug", "0|71|fep"]
    assert "screens that timed out (1)" in " ".join(said)
    table = read_dataset(save("a.csv", text), Layout(task="choice")).table
    assert table.first_attempts("category").frame["correct"].tolist() == [1, 0]


def test_gorillas_timeouts_can_be_asked_for(save):
    only = {"Zone.Type": ["response_keyboard", "timelimit_screen"]}
    assert rows(save("a.csv", GORILLA_1), "correct", only=only) == ["1", "0", "0"]


def test_a_rating_after_a_choice_is_not_a_wrong_answer(save):
    path = save(
        "a.csv",
        GORILLA_1.replace("71,2,cross", "71,1,sure,response_slider,80,1,0,,wug\n71,2,cross"),
    )
    with pytest.raises(
        UserError, match=r"a.csv:5: this trial has several rows.*--only screen_name"
    ):
        rows(path, "correct")
    assert rows(path, "correct", only={"screen_name": ["ask"]}) == ["1", "0"]


def test_a_second_attempt_at_a_screen_is_not_another_trial(save):
    again = "71,1,ask,response_keyboard,j,2,0,,wug\n71,2,cross"
    path = save("a.csv", GORILLA_1.replace("71,2,cross", again))
    with pytest.raises(UserError, match="--only attempt="):
        rows(path, "correct")
    assert rows(path, "correct", only={"attempt!": ["2"]}) == ["1", "0"]


def test_two_columns_of_one_name_must_be_chosen_between(save):
    path = save("a.csv", GORILLA_1.replace(",word", ",correct"))
    with pytest.raises(UserError, match=r"no column `correct`. Did you mean `correct_[12]`"):
        rows(path, "correct")
    assert rows(path, "correct", columns={"correct": "correct_1"}) == ["1", "0"]


PSYCHOPY = """\ufeff\
word,trials.thisN,go.keys,key.keys,key.corr,key.rt,trials.key.corr,participant,psychopyVersion,
,,space,,,,,007,2023.2.3,
[ba],0,,['f'],1,[0.5],1,007,2023.2.3,
None,1,,None,0,[],0,007,2023.2.3,
ku,2,,"[""num_1""]",0,"[0.5, 0.9]",0,007,2023.2.3,
"""


def test_psychopys_lists_of_one_are_plain_values(save):
    assert rows(save("a.csv", PSYCHOPY), "correct response key.rt word participant") == [
        "1|f|0.5|[ba]|007",
        "0|||None|007",
        "0|num_1|[0.5, 0.9]|ku|007",
    ]


def test_an_answer_outside_psychopys_loops_can_be_the_outcome(save):
    assert rows(save("a.csv", PSYCHOPY), "go.keys") == ["space"]


def test_two_keyboards_must_be_chosen_between(save):
    path = save("a.csv", PSYCHOPY.replace("ku,2,,", "ku,2,y,"))
    with pytest.raises(
        UserError, match=r"key.keys \(2 rows\), go.keys.*--column response=key.keys"
    ):
        rows(path, "response")


@pytest.mark.parametrize(
    "text",
    [
        '"y" "word"\n"1" 1 "a b"\n"2" 0 "c"\n"4" 1 "d"\n',
        '"y" "word"\r\n"one" 1 "a b"\r\n"two" 0 "c"\r\n"four" 1 "d"\r\n',
        '"y" "word"\n1 "a b"\n0 "c"\n1 "d"\n',
        '"y"\t"word"\n"1"\t1\t"a b"\n"2"\t0\t"c"\n"4"\t1\t"d"\n',
        '"y","word"\n"1",1,"a b"\n"2",0,"c"\n"4",1,"d"\n',
        "y\tword\n1\t1\ta b\n2\t0\tc\n4\t1\td\n",
        '"","y","word"\n"1",1,"a b"\n"2",0,"c"\n"4",1,"d"\n',
        '"";"y";"word"\n"1";1;"a b"\n"2";0;"c"\n"4";1;"d"\n',
        '  y  word\n1 1 "a b"\n2 0     c \n4 1     d\n',
    ],
)
def test_r_s_tables_are_read_with_or_without_row_names(save, text):
    assert rows(save("a.txt", text), "y word") == ["1|a b", "0|c", "1|d"]


def test_r_s_backslash_is_undone(save):
    assert rows(save("a.txt", '"y" "said"\n"1" 1 "a \\"b\\" c"\n'), "y said") == ['1|a "b" c']


def test_a_short_row_among_spaces_is_refused(save):
    with pytest.raises(UserError, match=r"a.txt:3: this row has 2 values, where the others have 3"):
        rows(save("a.txt", '"y" "x"\n"1" 1 2\n"2" 0\n'), "y")


def test_trial_numbers_under_a_short_header_are_not_row_names(save):
    text = "trial,y\n" + "".join(f"{number % 40},1,500\n" for number in range(80))
    with pytest.raises(UserError, match=r"a.csv:42: .* no row name. Name every column"):
        rows(save("a.csv", text), "y")


def test_a_title_of_two_words_is_not_r_s_header(save):
    assert rows(save("a.csv", "Pilot results\ny, word\n1, ba\n0, ku\n"), "y word") == [
        "1|ba",
        "0|ku",
    ]


def test_a_heading_with_a_space_is_one_column(save):
    assert rows(save("a.txt", "Said Yes\n1\n0\n"), "said_yes") == ["1", "0"]


@pytest.mark.parametrize(
    ("name", "content", "says"),
    [
        ("a.rds", b"\x1f\x8b\x08\0", "R's own data file.*write.csv"),
        ("a.csv", b"$FL2@(#) SPSS", "an SPSS data file"),
        ("a.txt", "*** Header Start ***\nSubject: 1\n".encode("utf-16"), "E-Prime"),
        ("a.log", b"3.1415 \tEXP \tCreated window", "PsychoPy's log"),
        ("a.csv", b"word,n,key.corr_mean,key.corr_raw,order\n", "summary of one loop"),
        ("a.csv", b"<!DOCTYPE html>\n<p>Sign in", "a web page"),
    ],
)
def test_what_cannot_be_read_is_called_what_it_is(save, name, content, says):
    with pytest.raises(UserError, match=says):
        rows(save(name, content), "y")
