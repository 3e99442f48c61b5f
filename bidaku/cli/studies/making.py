"""Commands that make and speak studies."""

import shutil
from pathlib import Path
from typing import TYPE_CHECKING

import click

from bidaku.cli.finding import any_study
from bidaku.cli.outputs import require_replaceable
from bidaku.cli.terminal import folder_option, progress_bar, set_option, version_option
from bidaku.errors import UserError
from bidaku.operating_system import path_inside

if TYPE_CHECKING:
    from bidaku.study.versions import AskedVersions

_LISTS = {"words.csv": "variant,word,slot,audio", "trials.csv": "variant,phase,attempt,trial"}


@click.command()
@click.argument("name", type=click.Path(path_type=Path))
@click.option("--from", "original", required=True, metavar="STUDY", help="The study to copy.")
@version_option
def new(name: Path, original: str, study_version: "AskedVersions") -> None:
    """Copy a study to the folder NAME, for editing."""
    from bidaku.study import check_study, json_schema
    from bidaku.study.files.archive import SUFFIXES
    from bidaku.study.files.source import built_in_names

    if path_inside(name.parent, name.name).exists():
        raise UserError(f"{name} exists already. Choose another name.")
    if name.suffix.lower() in SUFFIXES:
        raise UserError(f"NAME is a folder, not a file. Leave {name.suffix} off.")
    study = any_study(original, study_version).renamed(name.name)
    if study_version or Path(original).exists() or original not in built_in_names():
        # This finds the lists and recordings that it uses. A built-in study has none.
        check_study(study)
    own = f"{study.name}.yaml"
    schema = json_schema.schema_text()
    beside = {own: json_schema.naming_schema(study.files[own]), json_schema.FILE: schema}
    texts = {file: text.encode() for file, text in {**study.files, **beside}.items()}
    name.mkdir(parents=True)
    try:
        for file in dict.fromkeys([*study.assets, *texts]):
            (path := path_inside(name, file)).parent.mkdir(parents=True, exist_ok=True)
            if path.exists():
                raise UserError(
                    f"This disk cannot tell {file} from another of the study's files, whose name "
                    "differs only in its capitals or accents. Rename one."
                )
            path.write_bytes(texts[file] if file in texts else study.folder.read(file))
    except BaseException:
        shutil.rmtree(name)
        raise
    click.echo(name / own)


@click.command()
@click.argument("study")
@folder_option
@version_option
def stimuli(study: str, out: Path, study_version: "AskedVersions") -> None:
    """Write a study's languages, trial lists and audio."""
    from bidaku.study.stimulus_files import write_stimuli

    require_replaceable(out, _LISTS)
    loaded = any_study(study, study_version)
    with progress_bar("Speaking") as progress:
        write_stimuli(loaded, out, progress)
    click.echo(out)


@click.command()
@click.argument("text")
@click.option("--out", required=True, type=click.Path(dir_okay=False, path_type=Path))
@set_option
def say(text: str, out: Path, settings: dict[str, str]) -> None:
    """Speak IPA, such as "bi.da.ku pa.do", to a WAV file. Settings are as under `voice:`."""
    from bidaku.stimuli.speech import Voice, speak

    if out.suffix.lower() != ".wav":
        raise UserError(f"The sound is written as WAV. Name the file {out.stem}.wav.")
    out.write_bytes(speak(text, Voice.read(settings)).wav())
    click.echo(out)


ALL = [new, stimuli, say]
