"""Small studies, and ways to take them and read what was stored."""

import csv
import io
import re
from textwrap import dedent

from bidaku.app import studies
from bidaku.app.participants.answers import Answer, save_answer
from bidaku.app.participants.enrolment import enrol, new_ticket
from bidaku.app.participants.pools import stored_trial
from bidaku.app.participants.recordings import decode, wav_of
from bidaku.app.participants.runs import by_token, unanswered
from bidaku.app.results.export import export_file
from bidaku.study import draw_materials, draw_plan, load_study
from bidaku.study.files.source import Source
from tests.support.voices import samples_of, spoken, wav

QUICK_VOICE = "voice: {consonant_ms: 20, vowel_ms: 40}"
TINY = f"""
title: A tiny study
contact: lab@example.org
factors:
  group: [a, b]
participants_per_cell: 50
language:
  words: {{lengths: [2, 2, 3], variants: 2, unlike: none}}
  sentence_length: 2
{QUICK_VOICE}
phases:
  - {{name: consent, task: consent, text: Do you agree?}}
  - {{name: segment, task: boundaries, items: {{sentences: 3}}}}
"""


def study_of(text=TINY, name="tiny", assets=None):
    return load_study(Source.frozen(name, {f"{name}.yaml": dedent(text).lstrip("\n")}, assets))


def tiny(*phases, name="tiny", assets=None, **settings):
    """The tiny study, with other phases after consent or other top-level settings."""
    text = TINY
    if phases:
        text = text[: text.index("  - {name: segment")] + "".join(f"  - {p}\n" for p in phases)
    for key, value in settings.items():
        text = re.sub(rf"^{key}:.*\n(  .*\n)*", "", text, flags=re.MULTILINE) + f"{key}: {value}\n"
    return study_of(text, name, assets)


def shortened(name):
    """A built-in study with one variant, few sentences and a hurried voice."""
    files = dict(load_study(name).files)
    text = files[f"{name}.yaml"]
    for pattern, short in [
        (r"variants: \d+", "variants: 1"),
        (r"sentences: \d+", "sentences: 3"),
        (r"sentences: \{by: condition[^}]*\}", "sentences: 40"),
        (r"(?s)condition: \[length1, length2, length3,[^]]*types9\]", "condition: [length4]"),
        (r"(lengths?): \{by: condition[^}]*otherwise: ([^}]*)\}", r"\1: \2"),
        (r"foils: \{by: condition.*", "foils: part-words"),
        (r"(?s)analyses:\n  - name: sentence-length.*", ""),
        (r"\{count: 2[02]\b", "{count: 2"),
        (r"ms: 5000", "ms: 200"),
        (r", apart: \{form: 5\}", ""),
        (r"words: 30", "words: 4"),
        (r"exposures: \[.*", "exposures: [1]"),
        # One exposure group leaves nothing to pool.
        (r"  - name: pooled-.*\n(    .*\n)+", ""),
        # Two streams cannot have a target in each of three positions.
        (r"    comparisons: \{name: predictable.*\n", ""),
        (r"stream: 2\d\d", "stream: 24"),
        (r"stream: 192", "stream: 16"),
        (r"each_ms: 800, blank_ms: 200", "each_ms: 50, blank_ms: 20"),
        (r"picture, foils: \{count: 2\}", "picture, foils: {count: 1}"),
        (r"words: 800", "words: 64"),
        (r"words: 8,", "words: 2,"),
        (r"count: (12|8)\b", "count: 2"),
        (r"repeats: \d+", "repeats: 1"),
        (r"ms: [12]000\b", "ms: 100"),
        (r"trial_gap_ms: 750", "trial_gap_ms: 50"),
        (r"\[ki.fe, (pu.se, fe.gu|lo.ga, va.mi), .*?\]", "[ki.fe, lo.ga]"),
        (r"frame, count: 4", "frame, count: 1"),
        (r"(middle: )\[wa(.*\n.*)\]", r"\1[wa.di, ki.fe, pu.se, fo.ne, gu.le]"),
        (r"(2, ){8}2, 2, 2, 2", "2, 2, 2, 2, 2, 2"),
        (r"(?m)^voice:.*", ""),
    ]:
        text = re.sub(pattern, short, text)
    text += QUICK_VOICE
    return load_study(Source.frozen(name, files | {f"{name}.yaml": text}))


def phases_of(study, cell=0):
    phases = {}
    for trial in draw_plan(study.cells[cell], draw_materials(study.cells[cell], 1)).trials:
        phases.setdefault(trial.phase, []).append(trial)
    return phases


def forms(items, **more):
    study = tiny("{name: a, task: listen, items: items}", items=items, **more)
    return [item["form"] for item in draw_materials(study.cells[0], 1).pools["a"]]


def link(lab, launched, recruiter="plain"):
    with lab.database.read() as connection:
        return f"/s/{studies.link_tokens(connection, launched.id)[recruiter]}"


def join(lab, launched, kind="person", **options):
    return enrol(lab, launched, new_ticket(), kind, **options)


def run_of(lab, token):
    with lab.database.read() as connection:
        return by_token(connection, token)


def open_trials(lab, token):
    with lab.database.read() as connection:
        return [stored_trial(row) for row in unanswered(connection, by_token(connection, token))]


def save(lab, token, trial, response):
    """Bytes are a spoken answer's WAV file."""
    audio = decode(io.BytesIO(response)) if isinstance(response, bytes) else None
    answer = Answer(trial=trial, response=None if audio else response)
    with lab.database.write() as connection:
        save_answer(connection, token, answer, recording=audio)


def right_answer(trial):
    match trial.task:
        case "boundaries":
            ends = [len(word.split(".")) for word in trial.stimulus.split()]
            return [sum(ends[:count]) for count in range(1, len(ends))]
        case "choice" | "headphones" | "rating" | "word-by-word":
            return trial.options.index(trial.key or trial.options[0]) + 1
        case "slider":
            return trial.display["scale"]
        case "detect":
            return [int(onset) + 300 for onset in trial.key.split()]
        case "typed" if "keyboard" in trial.display:
            return trial.options[0] or "1"
        case "typed":
            return trial.key or "something"
        case "speak":
            return wav(spoken(trial.number))
        case "yes-no":
            return trial.key or "yes"
        case "form":
            return {q["name"]: "English" for q in trial.display["questions"] if q["required"]}
    return trial.key


def finish(lab, token, answer=right_answer):
    while trials := open_trials(lab, token):
        for trial in trials:
            save(lab, token, trial.number, answer(trial))
    return token


def rows_of(content):
    return list(csv.DictReader(io.StringIO(content.decode("utf-8-sig"), newline="")))


def exported(lab, launched, file="trials.csv", **options):
    with lab.database.snapshot() as connection:
        return rows_of(b"".join(export_file(connection, launched.id, file, **options)))


def spoken_answers(lab, launched):
    """Each one's row of the export, with its samples."""
    rows = [row for row in exported(lab, launched) if row["recording"]]
    with lab.database.read() as connection:
        files = [wav_of(connection, int(row["participant"]), int(row["trial"])) for row in rows]
    return [(row, samples_of(file)[0]) for row, file in zip(rows, files, strict=True)]
