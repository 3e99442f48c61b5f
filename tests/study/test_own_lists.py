"""Lists and recordings as people really keep them."""

import io
from dataclasses import replace

import numpy as np
import pytest
import soundfile

from bidaku.errors import UserError
from bidaku.study import check_study, draw_materials
from tests.support.media import picture, recording
from tests.support.reviews import concerns, designed, found

LISTEN = "{name: training, task: listen}"
FILES = {
    "list.csv": "IPA,Audio file,Block\nʃa.mo,shamo,Test\nsa.mo,samo,Test\nsi.mo,simo,Other",
    **{f"Takes/{name}.WAV": recording() for name in ("Shamo", "Samo", "Simo")},
}


def pool(study):
    return draw_materials(study.cells[0], 1).pools["training"]


def test_a_recording_or_picture_may_be_named_without_its_suffix():
    items = "{file: list.csv, columns: {sound: {Audio file}, form: {ipa}, picture: cat}}"
    phase = "{name: training, task: listen, show: picture}"
    study = designed(phase, items=items, assets=FILES | {"Cat.JPG": picture(format="JPEG")})
    first = pool(study)[0]
    assert (first["form"], first["sound"], first["picture"]) == ("ʃa.mo", "shamo.wav", "cat.jpg")
    assert "Takes/Shamo.WAV" in study.assets
    with pytest.raises(UserError, match=r"could be samo\.wav or samo\.mp3"):
        pool(designed(phase, items=items, assets=FILES | {"samo.mp3": b""}))


def test_the_voice_does_not_read_out_the_names_of_recordings():
    phase = "{name: training, task: listen, play: audio_file}"
    with pytest.raises(UserError, match=r'set .* `audio_file: "\{audio_file\}\.wav"`'):
        pool(designed(phase, items="list.csv", assets=FILES))
    items = '{file: list.csv, columns: {audio_file: "{audio_file}.wav"}}'
    assert pool(designed(phase, items=items, assets=FILES))[0]["audio_file"] == "shamo.wav"


@pytest.mark.parametrize(
    ("label", "slip"), [*(("Test", x) for x in ("test", "Test.", "TEST", "Ｔｅｓｔ")), ("2", "2.0")]
)
def test_a_label_spelt_in_two_ways_loses_no_item(label, slip):
    assets = {"list.csv": f"form,block\npa.ti,{label}\nku.mo,{slip}"}
    phase = f"{{name: training, task: listen, items: {{where: {{block: {label}}}}}}}"
    with pytest.raises(UserError, match=f"some items have “{slip}”"):
        pool(designed(phase, items="list.csv", assets=assets))
    assert concerns(designed(LISTEN, items="list.csv", assets=assets)) == {"near-labels"}


def test_capitals_that_are_sounds_are_no_slip():
    assets = {"list.csv": "form,onset,sampa\nsa.sa,s,sasa\nsa.ʃa,S,saSa"}
    phase = "{name: training, task: listen, items: {where: {onset: s, sampa: sasa}}}"
    assert len(pool(designed(phase, items="list.csv", assets=assets))) == 1


def test_a_failed_formula_is_named():
    with pytest.raises(UserError, match=r"list\.csv:3 has #REF!"):
        pool(designed(LISTEN, items="list.csv", assets={"list.csv": "form,x\npa,1\nku,#REF!"}))


def test_a_recording_with_a_silent_channel_is_warned_of():
    wave = 0.3 * np.sin(np.arange(3000) / 5)
    soundfile.write(left := io.BytesIO(), np.c_[wave, 0 * wave], 16_000, format="WAV")
    assets = {"a.wav": left.getvalue(), "b.wav": recording(channels=2)}
    study = designed(LISTEN, items="{rows: [{sound: [a.wav, b.wav]}]}", assets=assets)
    assert found(study)["one-ear"].message == "One channel is silent in: a.wav."


def test_given_materials_are_checked_against_the_words_stored_with_them():
    phase = "{name: training, task: listen, items: {stream: {words: 12, max_run: {kind: 1}}}}"
    rows = "{rows: [{form: [pa.ti, ku.mo], kind: a}, {form: [le.su, ni.fo], kind: b}]}"
    study = designed(phase, items=rows)
    [[materials]] = check_study(study)
    assert check_study(study, [[materials]]) == [[materials]]
    alike = {"training": [row | {"kind": "a"} for row in materials.stream_words["training"]]}
    with pytest.raises(UserError, match="does not keep to its order"):
        check_study(study, [[replace(materials, stream_words=alike)]])
