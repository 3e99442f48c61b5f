import json

import pytest

from bidaku.analysis.layout import Layout
from bidaku.analysis.trial_files import read_dataset
from bidaku.errors import UserError
from tests.analysis.platforms.reading import rows

KEYS = "html-keyboard-response"


def visit(age, *answers, **extra):
    screens = [
        {"trial_type": "preload", "success": True, "failed_images": []},
        {"trial_type": KEYS, "stimulus": '<p class="a">Hello,\nand welcome</p>', "response": " "},
        *(
            {"trial_type": KEYS, "stimulus": word, "response": key, "correct": key == "j"}
            for word, key in zip(["nan", "null", "blick"], answers, strict=False)
        ),
        {"trial_type": "survey-text", "response": {"Age": age, "Langs": ["en", "fr"]}},
    ]
    return [
        {"rt": 400 + age + i if each.get("response") else None, **each, **extra}
        | {"trial_index": i, "time_elapsed": 900 * i}
        for i, each in enumerate(screens)
    ]


def as_csv(trials):
    """As jsPsych writes it: every cell quoted, and objects and null as JSON."""
    names = list(dict.fromkeys(name for trial in trials for name in trial))
    cells = [names, *([trial.get(name, "") for name in names] for trial in trials)]
    texts = [[x if isinstance(x, str) else json.dumps(x) for x in row] for row in cells]
    return "".join(
        ",".join('"{}"'.format(x.replace('"', '""')) for x in row) + "\r\n" for row in texts
    )


ONE, TWO = visit(21, "j", None, "f"), visit(34, "f", "j")
LAYOUTS = {
    "one list": json.dumps(ONE + TWO, indent=2),
    "lists end to end": json.dumps(ONE) + json.dumps(TWO),
    "a list to a line": f"{json.dumps(ONE)}\n{json.dumps(TWO)}\n",
    "a trial to a line": "\n".join(map(json.dumps, ONE + TWO)),
    "appended in pieces": "".join(map(json.dumps, [ONE[:3], ONE[3:], TWO[:2], TWO[2:]])),
    "a list of lists": json.dumps([ONE, TWO]),
    "wrapped": json.dumps([{"day": 1, "data": x} for x in (ONE, TWO)]),
    "wrapped as text": "\n".join(json.dumps({"day": 1, "data": json.dumps(x)}) for x in (ONE, TWO)),
    "by name": json.dumps({"ann": ONE, "bo": TWO}),
    "CSV": as_csv(ONE + TWO),
    "joined CSV": as_csv(ONE) + "\ufeff" + as_csv([dict(sorted(x.items())) for x in TWO]),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_way_of_saving_gives_the_same_trials(save, layout):
    path = save("results.txt", LAYOUTS[layout])
    assert rows(path, "correct response stimulus participant survey.age") == [
        "true|j|nan|1|21",
        "false||null|1|21",
        "false|f|blick|1|21",
        "false|f|nan|2|34",
        "true|j|null|2|34",
    ]
    assert rows(path, "response.age participant") == ["21|1", "34|2"]
    assert rows(path, "response")[0] == "space"


def test_version_6_has_key_codes_and_its_survey_in_a_string(save):
    common = {"time_elapsed": 5, "internal_node_id": "0.0-0.0"}
    trials = [
        {"trial_type": KEYS, "key_press": 70, "rt": 5, "trial_index": 0} | common,
        {"trial_type": KEYS, "key_press": None, "rt": None, "trial_index": 1} | common,
        {"trial_type": "survey-text", "responses": '{"Q0":"nl"}', "trial_index": 2} | common,
    ]
    for path in save("a.json", json.dumps(trials)), save("a.csv", as_csv(trials)):
        assert rows(path, "response survey.q0", only={"trial_type": [KEYS]}) == ["70|nl"]
        with pytest.raises(UserError, match=r"could be any of key_press .*, responses.q0"):
            rows(path, "response")


def test_a_typed_null_is_a_word(save):
    trials = visit(20, "null", None, "wug")
    assert rows(save("a.csv", as_csv(trials)), "response")[1:] == ["null", "wug"]


def test_a_recording_in_a_cell_is_no_obstacle(save):
    trials = visit(20, "j", "A" * 300_000, "f")
    assert len(rows(save("a.csv", as_csv(trials)), "correct")) == 3


def test_a_report_counts_only_the_scored_trials(save):
    data = read_dataset(save("a.csv", LAYOUTS["CSV"]), Layout(task="choice"))
    shown = data.table.frame[["participant", "trial", "stimulus", "correct"]]
    assert shown.to_numpy().tolist() == [
        ["1", 1, "nan", 1],
        ["1", 2, "blick", 0],
        ["2", 1, "nan", 0],
        ["2", 2, "null", 1],
    ]
    assert "a.csv: set aside screens that ask nothing (2)." in data.notes


def test_runs_are_not_taken_for_people_against_the_ids(save):
    path = save("a.json", json.dumps([x | {"subject": "s1"} for x in ONE + TWO]))
    with pytest.raises(UserError, match="It could be subject or submission"):
        rows(path, "correct participant")
    assert rows(path, "correct participant", columns={"participant": "subject"})[-1] == "true|s1"


def test_a_run_that_was_saved_twice_is_refused(save):
    with pytest.raises(UserError, match=r"record 13: submission 3 repeats submission 1"):
        rows(save("a.json", json.dumps(ONE + TWO + ONE)), "correct participant")


def test_a_trials_own_samples_are_not_trials(save):
    trials = [{"y": y, "clicks": [{"x": 1}, {"x": 2}]} for y in (1, 0)]
    assert rows(save("a.json", json.dumps(trials)), "y") == ["1", "0"]


@pytest.mark.parametrize(
    "table", [{"y": [1, 0], "x": ["a", "b"]}, {"y": {"0": 1, "1": 0}, "x": {"0": "a", "1": "b"}}]
)
def test_json_may_be_by_column(save, table):
    assert rows(save("a.json", json.dumps(table)), "y x") == ["1|a", "0|b"]


@pytest.mark.parametrize(
    ("text", "says"),
    [
        (LAYOUTS["a list to a line"][:-40], "a.json:2: this JSON is cut short"),
        (f"{json.dumps(ONE)}\nError 502\n", "a.json:2: this JSON is broken"),
        (f"consent given\n{json.dumps(ONE)}", "a.json:1: this JSON is broken"),
        ('{"title": "My study"}', "holds no list of trials"),
        ("[]", "holds no list of trials"),
        ('{"a":' * 100_000, "nested too deeply"),
    ],
    ids=["cut", "broken", "stray line", "settings", "empty", "deep"],
)
def test_bad_json_is_refused_as_json(save, text, says):
    with pytest.raises(UserError, match=says):
        rows(save("a.json", text), "correct")


def test_runs_of_one_trial_each_are_different_people(save):
    path = save("a.json", json.dumps([ONE[2], TWO[2]]))
    assert rows(path, "correct participant") == ["true|1", "false|2"]
