"""The job that reviews a launched study or its working copy, or draws one of its variants."""

from dataclasses import asdict

from sqlalchemy import select

from bidaku.analysis.figures.design import Waveform, language_charts, loudest, some_sounds
from bidaku.app.building.problems.reviewing import review_copy
from bidaku.app.jobs import Outcome
from bidaku.app.lab import Lab
from bidaku.app.storage.database import Record
from bidaku.app.storage.schema import variants
from bidaku.app.studies import Launched
from bidaku.study import review
from bidaku.study.materials.stored import materials_of, stored_materials


def check(lab: Lab, launched: Launched, job: Record) -> Outcome:
    """Use the materials that were stored at launch, which are the ones that people get."""
    if "copy" in (asked := job.arguments):
        return review_copy(lab, job)
    if "cell" in asked:
        return _pictures(lab, launched, asked["cell"], asked["variant"])
    study = launched.study
    reviewed = review(study, stored_materials(study))
    lengths = [asdict(each) | {"details": each.details} for each in reviewed.lengths]
    findings = [vars(each) | {"fix": each.fix and each.fix.label} for each in reviewed.findings]
    return Outcome({"findings": findings, "lengths": lengths})


def _pictures(lab: Lab, launched: Launched, index: int, variant: int) -> Outcome:
    cell = launched.study.cells[index]
    materials = materials_of(cell, variant)
    this_variant = {"version_id": launched.version_id, "cell": index, "number": variant}
    with lab.database.read() as connection:
        media = connection.scalars(select(variants.c.media).filter_by(**this_variant)).one()
    charts = language_charts(cell, materials, variant)
    sounds, waves = [], []
    for phase, _, sound in some_sounds(cell, materials):
        first, *rest = media[phase][sound]
        waves.append(Waveform.of(lab.media.read_sound([first])))
        sounds.append({"phase": phase, "text": sound[:200], "file": first, "is_cut": bool(rest)})
    for about, wave in zip(sounds, waves, strict=True):
        about |= {"seconds": wave.seconds, "outline": wave.outline(loudest(waves))}
    described = [{"name": c.name, "title": c.title, "caption": c.caption} for c in charts]
    files = {f"{chart.name}.svg": chart.render("svg") for chart in charts}
    return Outcome({"charts": described, "sounds": sounds}, files)
