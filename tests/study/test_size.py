import pytest

from bidaku.errors import UserError
from bidaku.study import check_study, load_study, review
from bidaku.study.materials.rendering import render_media
from bidaku.study.plans import size
from bidaku.study.stimulus_files import write_stimuli
from tests.support.studies import tiny

MANY_CELLS = "{" + ", ".join(f"f{n}: [a, b]" for n in range(7)) + "}"
EIGHT_WORDS = "{words: {lengths: [2, 2, 3, 3, 3, 4, 4, 4], variants: 128, unlike: none}}"
ONE_LANGUAGE = EIGHT_WORDS.replace("128", "1")
LIST = {"list.csv": ("word\n" + "\n".join(f"w{n}" for n in range(10_000))).encode()}


def listening(items, /, **settings):
    return tiny(
        f"{{name: a, task: listen, items: {items}}}", **{"language": EIGHT_WORDS} | settings
    )


@pytest.mark.parametrize(
    ("study", "what", "most_draws"),
    [
        (lambda: listening("{sentences: 1000}", factors=MANY_CELLS), "16,384,000 items", 0),
        (lambda: listening("{stream: 5000}", factors=MANY_CELLS), "items", 0),
        (
            lambda: listening("{from: language, count: 999, reuse: yes}", factors=MANY_CELLS),
            "trials",
            1,
        ),
        (lambda: listening("{sentences: 3000, length: 6}"), "different sounds", 3),
        (lambda: listening("{sentences: 500, length: 6}", voice="{vowel_ms: 300}"), "hours", 3),
        (
            lambda: tiny(
                "{name: a, task: typed, show: word, items: {from: list.csv, count: 2}}",
                factors=MANY_CELLS,
                assets=LIST,
            ),
            "2,560,000 items",
            1,
        ),
    ],
)
def test_settings_that_multiply_are_refused_before_drawing(
    study, what, most_draws, monkeypatch, tmp_path
):
    def draw(*arguments):
        draws.append(arguments)
        assert len(draws) <= most_draws
        return real(*arguments)

    real, study = size.draw_materials, study()
    monkeypatch.setattr(size, "draw_materials", draw)
    for use in (check_study, review, lambda each: write_stimuli(each, tmp_path, print)):
        draws = []
        with pytest.raises(UserError, match=rf"tiny.yaml:\d+: .*{what}.* Use fewer"):
            use(study)


def test_sounds_that_recur_in_every_variant_count_once(monkeypatch):
    monkeypatch.setattr(size, "MAX_SOUNDS", 200)
    rows = "{rows: [{form: [ba, di, ku, po, te, mu]}], variants: 32}"
    study = listening("{from: items, sentences: 20, length: 2}", items=rows, language=ONE_LANGUAGE)
    assert len(size.draw_within_limits(study)[0]) == 32


@pytest.mark.parametrize("name", ["demo", "nonadjacent"])
def test_the_estimate_of_speech_is_close(name):
    study, sizes = load_study(name), []
    materials = size.draw_within_limits(study)
    render_media(study, materials, lambda _, __, wav: sizes.append(len(wav)), lambda *_: None)
    seconds = sum(size.speech_seconds(*x) for x in size.distinct_sounds(study, materials).items())
    assert seconds * size.BYTES_PER_SECOND == pytest.approx(sum(sizes), rel=0.15)
