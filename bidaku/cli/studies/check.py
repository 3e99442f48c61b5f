"""The command that checks a study's design."""

import textwrap
from collections.abc import Collection
from pathlib import Path
from typing import TYPE_CHECKING

import click

from bidaku.cli.finding import any_study
from bidaku.cli.terminal import progress_bar, version_option
from bidaku.errors import UserError
from bidaku.language.english import counted
from bidaku.notes import collecting, note

if TYPE_CHECKING:
    from bidaku.study import Review, Study
    from bidaku.study.checks.findings import Finding
    from bidaku.study.versions import AskedVersions

_COLOURS = {"blocking": "red", "warning": "yellow", "accepted": "green", "note": "blue"}


@click.command()
@click.argument("study")
@click.option(
    "--out",
    type=click.Path(file_okay=False, path_type=Path),
    metavar="DIR",
    help="A folder for pictures of each condition's language, transitions and sounds.",
)
@version_option
def check(study: str, out: Path | None, study_version: "AskedVersions") -> None:
    """Check a study's file and its design, and estimate its length."""
    from bidaku.analysis.declared.check import check_analyses
    from bidaku.study.checks.length import METHOD
    from bidaku.study.materials.stored import with_stored

    loaded, reviewed = _reviewed(study, study_version)
    for finding in reviewed.findings:
        _print(finding)
    click.secho("Length", bold=True)
    for each in reviewed.lengths:
        _indented(
            f"{each.cell}: about {each.minutes:.0f} min ({each.sound_minutes:.1f} of sound); "
            f"participants {each.participants}, variants {each.variants}, trials {each.trials}"
            + f". {each.details}"
            * bool(each.details)
        )
    _indented(METHOD)
    if out:
        _write_pictures(loaded, reviewed, out)
    if reviewed.blocking:
        names = ", ".join(dict.fromkeys(finding.name for finding in reviewed.blocking))
        raise UserError(f"{loaded.name} cannot be launched until this is put right: {names}.")
    check_analyses(with_stored(loaded, reviewed.materials))
    count = len(reviewed.warnings)
    caveat = f", with {counted(count, 'warning')} to consider" * bool(count)
    click.echo(f"\n{loaded.name} is ready to launch{caveat}.")


def _reviewed(name: str, version: "AskedVersions") -> tuple["Study", "Review"]:
    """Review the study. Notes on its files are among the findings, or printed on an error."""
    from bidaku.analysis.learner_choice import check_learner_settings
    from bidaku.study import review

    shown: Collection[str] = ()
    try:
        with collecting() as notes:
            study = any_study(name, version)
            check_learner_settings(study)
            reviewed = review(study)
        shown = study.folder.notes
    finally:
        for each in notes:
            if each not in shown:
                note(each)
    return study, reviewed


def _indented(text: str) -> None:
    click.echo(
        textwrap.fill(
            text, 100, initial_indent="  ", subsequent_indent="    ", break_on_hyphens=False
        )
    )


def _print(finding: "Finding") -> None:
    status = "accepted" if finding.accepted else finding.severity
    label = click.style(status, fg=_COLOURS[status], bold=True)
    click.echo(f"{label} {click.style(finding.title, bold=True)} [{finding.name}]")
    for line in (str(finding), *finding.figures):
        _indented(line)
    if finding.accepted:
        _indented(f"Reason: {finding.accepted}")
    click.echo()


def _write_pictures(study: "Study", reviewed: "Review", out: Path) -> None:
    from bidaku.analysis.figures.charts import file_stem
    from bidaku.analysis.figures.design import language_charts, waveform_charts

    out.mkdir(parents=True, exist_ok=True)
    stems: list[str] = []
    with progress_bar(f"Drawing in {out}") as progress:
        for cell, (first, *_) in zip(study.cells, reviewed.materials, strict=True):
            stems.append(file_stem(cell.label, stems))
            for chart in (*language_charts(cell, first, 1), *waveform_charts(cell, first)):
                (out / f"{stems[-1]}-{chart.name}.png").write_bytes(chart.render("png"))
            progress(len(stems), len(study.cells))


ALL = [check]
