import json
import shutil

import pytest

from bidaku.analysis.layout import Layout
from bidaku.analysis.trial_files import read_dataset
from bidaku.errors import UserError
from tests.analysis.platforms.reading import rows
from tests.analysis.platforms.test_jspsych import ONE, TWO


@pytest.fixture
def folder(save):
    save("data/s1.csv", "word,correct,rt\nba,1,501\nku,0,620\ndi,1,433\n")
    save("data/s2.tsv", "Correct\tnote\tWord\trt\n0\tlate\tba\t700\n")
    save("data/words.csv", "word,length\nba,2\n")
    save("data/quit.csv", "word,correct,rt\n")
    for name in "README.txt", "s1.log", ".DS_Store", "~$s1.xlsx":
        path = save(f"data/{name}", b"\0\1")
    return path.parent


@pytest.mark.parametrize("zipped", [False, True])
def test_a_files_name_is_its_participant_and_strays_are_named(folder, said, zipped):
    path = shutil.make_archive(folder, "zip", folder.parent, "data") if zipped else folder
    assert rows(path, "correct word participant") == ["1|ba|s1", "0|ku|s1", "1|di|s1", "0|ba|s2"]
    for stray in "words.csv", "quit.csv", "README.txt", "s1.log":
        assert stray in " ".join(said)


def test_a_bad_value_is_blamed_by_its_file_and_line(folder, save):
    save("data/s3.csv", "word,correct,rt\nba,1,5\nku,l,5\n")
    with pytest.raises(UserError, match=r"line 3 of s3.csv: `correct` should be 1 or 0"):
        read_dataset(folder, Layout(task="choice"))


@pytest.mark.parametrize(
    ("name", "text", "says"),
    [
        (
            "s3.csv",
            "word,acc,rt,note\nba,1,5,\n",
            "s3.csv is like .* no column `correct`, but has acc",
        ),
        ("s3.csv", "word,acc,rt\nba,1,5\n", "s3.csv is like .* no column `correct`, but has acc"),
        ("s3.csv", "correct,rt\n1,5\n", "s3.csv is like .* no column `word`"),
        ("s3.json", '[{"word": "ba", "corr', "s3.json:1: this JSON is cut short"),
        (
            "s9.csv",
            "word,correct,rt\nba,1,501\nku,0,620\ndi,1,433\n",
            "s9.csv and s1.csv are the same",
        ),
        ("s1.json", '[{"word": "ba", "correct": 1}]', "s1.csv and s1.json seem to be one"),
        ("all.csv", "subject,word,correct\na,ba,1\nb,ba,0\n", "It could be subject or data_file"),
    ],
)
def test_nobody_is_lost_or_counted_twice_on_a_guess(folder, save, name, text, says):
    save(f"data/{name}", text)
    with pytest.raises(UserError, match=says):
        rows(folder, "correct word participant")


@pytest.mark.parametrize("name", ["subject", "code"])
def test_one_id_in_two_files_is_for_the_user_to_settle(save, name):
    for file, who in zip("abcde", "11234", strict=True):
        folder = save(f"data/{file}.csv", f"{name},y,word\n{who},1,{file}\n").parent
    with pytest.raises(UserError, match=f"{name} 1 is in several files: a, b"):
        rows(folder, f"y {name}")
    assert rows(folder, f"y {name}", sessions=True)[:2] == ["1|1", "1|1"]
    assert rows(folder, f"y {name}", columns={name: "data_file"})[:2] == ["1|a", "1|b"]
    assert rows(folder, f"y {name}", only={"data_file!": ["a"]})[:2] == ["1|1", "1|2"]


def test_a_column_of_sessions_settles_it(save):
    for day in "12":
        folder = save(f"data/{day}.csv", f"subject,day,y\ns1,{day},1\n").parent
    assert rows(folder, "y subject day") == ["1|s1|1", "1|s1|2"]


def test_a_blank_id_is_the_files_name(save, said):
    save("data/a.csv", "participant,y\n7,1\n,0\n")
    assert rows(save("data/b.csv", "participant,y\n,1\n").parent, "y participant") == [
        *("1|7", "0|7", "1|b")
    ]
    assert "blank throughout b" in said[-1]


def test_a_jatos_participant_has_a_folder_with_a_file_for_each_component(save, tmp_path):
    for result, component, trials in (1, 1, ONE), (1, 2, TWO), (2, 3, TWO[:3]):
        save(f"jatos/study_result_{result}/comp-result_{component}/data.txt", json.dumps(trials))
    save("jatos/metadata.json", '{"data": [{"studyId": 1}]}')
    people = [row.split("|")[1] for row in rows(tmp_path / "jatos", "correct participant")]
    assert people == ["study_result_1"] * 5 + ["study_result_2"]


def test_the_first_lists_of_two_files_are_two_people(save):
    for name in "ab":
        lists = [[{"correct": n, "word": name + word} for word in "xy"] for n in (1, 0)]
        path = save(f"data/{name}.json", json.dumps(lists))
    assert set(rows(path.parent, "correct participant")) == {"1|a 1", "0|a 2", "1|b 1", "0|b 2"}
