import pytest

from bidaku.errors import UserError
from tests.analysis.platforms.reading import rows

FIRST = ["Time results were received", "MD5 hash of participant's IP address", "Controller name"]
FIRST += ["Item number", "Element number", "Type", "Group"]
PENN = [*FIRST, "PennElementType", "PennElementName", "Parameter", "Value", "EventTime"]
QUESTION = ["Question (NULL if none)", "Answer", "Whether or not answer was correct (NULL if N/A)"]


def declared(names, start=1, form="# {}. {}."):
    return "".join(form.format(i, name) + "\n" for i, name in enumerate(names, start))


def submission(time, *keys):
    text = "#\n# Results on Monday\n#\n# Columns below this comment are as follows:\n"
    text += declared([*PENN, "Comments"])
    text += f"{time},abc,PennController,0,0,intro,NULL,PennController,0,_Trial_,Start,1,NULL\n"
    text += declared(["group", "word", "Comments"], 13)
    for item, key in enumerate(keys, 1):
        start, logged = f"{time},abc,PennController,{item},0,test,NULL", 'A,"wug%2C 5%252C'
        text += f"{start},PennController,1,_Trial_,Start,2,{logged},NULL\n"
        text += f"{start},Key,answer,PressedKey,{key},3,{logged},Wait success\n"
        text += f"{start},Scale,sure,Choice,4,4,{logged},NULL\n"
    return text


PCIBEX = submission(100, "F", " ") + submission(200, "J")


@pytest.mark.parametrize("line_end", ["\n", "\r"])
def test_rows_have_the_columns_that_were_last_declared(save, said, line_end):
    path = save("results.csv", PCIBEX.replace("\n", line_end))
    only = {"PennElementName": ["answer"]}
    assert rows(path, "response group word participant", only=only) == [
        'F|A|"wug, 5%2C|1',
        'space|A|"wug, 5%2C|1',
        'J|A|"wug, 5%2C|2',
    ]
    assert said[0].endswith("was read as Ibex's results.")


@pytest.mark.parametrize("outcome", ["value", "group"])
def test_a_trials_several_events_are_not_several_trials(save, outcome):
    with pytest.raises(
        UserError, match=r"results.csv:\d+: this trial has several rows.*answer \(3"
    ):
        rows(save("results.csv", PCIBEX), outcome)


def test_a_filter_that_leaves_several_events_does_not_make_them_trials(save):
    path = save("results.csv", PCIBEX)
    with pytest.raises(UserError, match="--only pennelementname="):
        rows(path, "value", only={"controller_name": ["PennController"]})
    assert len(rows(path, "value", only={"pennelementtype": ["Key", "Scale"]})) == 6
    assert len(rows(path, "value pennelementname")) == 6


def test_a_text_boxs_first_letter_is_no_answer_but_a_sentences_words_each_are(save):
    def logging(element, first, second):
        text = PCIBEX.replace("Key,answer,PressedKey", f"{element},{first}")
        return save("results.csv", text.replace("Scale,sure,Choice", f"{element},{second}"))

    with pytest.raises(UserError, match="--only parameter="):
        rows(logging("TextInput,box", "Final", "First"), "value", only={"pennelementname": ["box"]})
    assert len(rows(logging("Controller-DashedSentence,text", 1, 2), "value")) == 6


def test_the_marks_of_a_trial_can_be_asked_for(save):
    assert len(rows(save("results.csv", PCIBEX), "word", only={"parameter": ["_Trial_"]})) == 3


def test_rows_take_a_groups_layouts_in_turn(save):
    text = "# Columns below this comment are as follows:\n"
    text += declared([*FIRST, "Field name", "Field value"]) + "1,abc,Form,0,0,intro,NULL,age,30\n"
    text += "# The lines below this comment are in groups of 2.\n#\n"
    for line, names in enumerate([["Sentence (or sentence MD5)"], QUESTION], 1):
        text += f"# Line {line}:\n" + declared([*FIRST, *names], form="#     Col. {}: {}.")
    for item, answer, correct in (1, "Yes", 1), (2, "No", 0), (3, "No", "NULL"):
        start = f"1,abc,AcceptabilityJudgment,{item},0,test,NULL"
        text += f"{start},A wug.\n{start},NULL,{answer},{correct}\n"
    path = save("results", text.replace("\n", "\r\n"))
    assert rows(path, "response correct form.age") == ["Yes|1|30", "No|0|30", "No||30"]


def test_a_comment_may_name_one_rows_columns(save):
    text = (
        "# ...First 7... [8] Answer -- [9] Time taken to answer\n1,abc,Question,1,0,a,NULL,No,80\n"
    )
    assert rows(save("results", text), "answer time_taken_to_answer type") == ["No|80|a"]


@pytest.mark.parametrize(
    ("text", "says"),
    [
        (PCIBEX.replace("wug%2C", "wug,"), "results:22: .* 16 values, but .* 15 columns"),
        (PCIBEX[:-20], "cut short"),
        ("#\n# Design number was non-random = 1\n#\n[false,1,[]]\n", "raw_results"),
    ],
    ids=["comma", "cut", "raw"],
)
def test_a_row_that_does_not_fit_its_columns_is_refused(save, text, says):
    with pytest.raises(UserError, match=says):
        rows(save("results", text), "value")
