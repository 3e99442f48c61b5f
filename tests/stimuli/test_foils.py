from random import Random

from bidaku.stimuli.sets.foils import Foils


def test_another_speakers_recording_of_a_word_is_not_its_foil():
    rows = [{"form": x, "sound": f"{who}_{x}.wav"} for x in ("ba", "ku") for who in ("ann", "bo")]
    foils = Foils(count=2)
    for item in foils.attach(rows, foils.candidates(rows, rows, ()), Random(0), ()):
        assert item["form"] not in (item["foil_form"], item["foil2_form"])
