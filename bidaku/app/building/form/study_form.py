"""A study file as sections of controls. It is read from the text, which need not be valid."""

from functools import cached_property
from typing import NamedTuple

from bidaku.app.building.form.contents import Contents, as_text
from bidaku.app.building.form.control import HEADINGS, Control, Panel, Part
from bidaku.app.building.form.controls import control_for, controls_for, members
from bidaku.app.building.form.factors import factor_controls
from bidaku.app.building.form.spot import Spot, as_help
from bidaku.options import Path, look_up
from bidaku.study.declarations import Declaration, SettingType, declarations, summary
from bidaku.study.files.editing import line_of
from bidaku.study.settings.design import Design
from bidaku.tasks.base import Phase


class Section(NamedTuple):
    key: str
    title: str
    summary: str
    settings: tuple[str, ...] = ()
    """Those of the file's top level that it holds."""
    phase: int | None = None
    task: type[Phase] | None = None
    """None if this is no phase, or its file names an unknown task."""


class Place(NamedTuple):
    section: str
    control: str
    label: str


def _part(key: str, title: str, about: str, settings: str) -> Section:
    return Section(key, title, about, tuple(settings.split()))


PARTS = (
    _part(
        "about",
        "About",
        "What the study is called, and who runs it.",
        "title description contact departures references seed timeout_minutes",
    ),
    _part(
        "groups",
        "Groups",
        "What you vary, and how many people take part.",
        "factors participants_per_cell within",
    ),
    _part(
        "words",
        "Words and items",
        "What the phases draw on.",
        "language items tables spelling script ipa_columns features encoding",
    ),
    _part("voice", "Voice", "Who speaks, how high and how fast.", "voice"),
    _part("wording", "Language and phrases", "The language that participants read.", "wording"),
    _part("ending", "Ending", "What people read when they have finished.", "debrief"),
    _part("analyses", "Analyses", "The models that the report fits.", "analyses"),
    _part("exclude", "Exclusions", "Whom the analyses leave out.", "exclude"),
    _part("coding", "Coding", "What coders say about spoken and typed answers.", "coding"),
    _part("recruitment", "Recruiting", "Where participants come from.", "recruitment"),
    _part("bonuses", "Bonuses", "Who is paid extra.", "bonuses"),
    _part(
        "links",
        "Sittings, chains and pairs",
        "Later days, generations and partners.",
        "sittings chains pairs",
    ),
    _part(
        "checks",
        "Checks and learners",
        "What the design check assumes, and the models that simulate.",
        "checks learners",
    ),
)


class StudyForm(Contents):
    parts = PARTS

    @cached_property
    def phases(self) -> list[Section]:
        sections = []
        for index, phase in enumerate(self.written_phases):
            task, title = self.task_of(phase), as_text(self.first(phase.get("name")))
            about = as_help(summary(task), task) if task else ""
            title = title or f"Phase {index + 1}"
            sections.append(Section(f"phase-{index}", title, about, (), index, task))
        return sections if isinstance(self.settings.get("phases"), list) else []

    @cached_property
    def sections(self) -> dict[str, Section]:
        return {each.key: each for each in (*self.parts, *self.phases)}

    @cached_property
    def _panels(self) -> dict[str, Panel]:
        return {}

    @property
    def _top(self) -> Spot:
        return Spot(self, Declaration(SettingType.of(Design), "", True, None), self.settings)

    def _spot(self, phase: int) -> Spot:
        return self._top.member(Design, "phases").entry(phase, phase, Phase, "The phase")

    def panel(self, key: str) -> Panel:
        if key not in self._panels:
            section = look_up("part of the study", key, self.sections)
            is_phase = section.phase is not None
            self._panels[key] = (
                self._phase_panel(section) if is_phase else self._part_panel(section)
            )
        return self._panels[key]

    def _part_panel(self, section: Section) -> Panel:
        controls = []
        for name in section.settings:
            spot = self._top.member(Design, name)
            is_factors = name == "factors" and isinstance(spot.given, dict | None)
            controls += [factor_controls(spot)] if is_factors else controls_for(spot)
        return Panel([Part.of(f"{section.key}-more", "", controls)])

    def _phase_panel(self, section: Section) -> Panel:
        spot = self._spot(section.phase or 0)
        is_plain = isinstance(spot.given, dict) and "by" not in spot.given
        controls = members(spot) if is_plain else [control_for(spot)]
        if not (is_plain and section.task and "items" in section.task.model_fields):
            # A page of text has too few settings to need headings.
            return Panel([Part.of(f"{spot.id}-more", "", controls)])
        name, *others = controls
        parts = [Part.of(f"{spot.id}-more", "", [name])]
        for key, heading in HEADINGS.items():
            own = [each for each in others if each.spot.under == key]
            parts += [Part.of(f"{spot.id}-more-{key}", heading, own)] if own else []
        return Panel(parts)

    def _section_at(self, path: Path) -> Section | None:
        if path[0] == "phases":
            return self.sections.get(f"phase-{path[1]}") if path[1:] else None
        return next((each for each in self.parts if path[0] in each.settings), None)

    def _control_at(self, section: Section, path: Path, line: int) -> Control | None:
        """Return the control of the setting; else of the nearest around it, or the first in it."""
        wanted = _comparable(path)

        def distance(control: Control) -> tuple[int, ...]:
            own = _comparable(control.spot.setting)
            if len(own) > len(wanted):
                return 1, not control.is_first, not control.is_set
            lines = abs(line_of(self.root, control.spot.path) - line) if line else 0
            return 2 * (len(wanted) - len(own)), control.is_accessory, lines

        related = [
            each
            for each in self.panel(section.key).controls
            if all(a == b for a, b in zip(_comparable(each.spot.setting), wanted, strict=False))
        ]
        return min(related, key=distance, default=None)

    def place_at(self, path: Path, line: int = 0) -> Place | None:
        """Return where a setting is changed. With no path, it is the setting on that line."""
        if not (path := path or self._path_on(line)) or not (section := self._section_at(path)):
            return None
        is_whole_phase = section.phase is not None and len(path) == 2
        if is_whole_phase or not (control := self._control_at(section, path, line)):
            return Place(section.key, "", section.title)
        return Place(section.key, control.id, f"{section.title} › {self._label(section, control)}")

    def _label(self, section: Section, control: Control) -> str:
        """Name a level's or an entry's control after the setting that it is a part of."""
        wholes = (
            each
            for each in self.panel(section.key).controls
            if each.kind in ("varied", "entries", "pair") and control.id.startswith(f"{each.id}-")
        )
        is_part = control.spot.key or control.spot.path != control.spot.setting
        whole = next(wholes, None) if is_part else None
        return f"{whole.label} › {control.label}" if whole else control.label

    def _path_on(self, line: int) -> Path:
        controls = (x for key in self.sections for x in self.panel(key).controls) if line else ()
        written = (x.spot for x in controls if x.spot.given is not None)
        return next((x.setting for x in written if line_of(self.root, x.path) == line), ())

    def control_of(self, path: Path) -> Control | None:
        """Return the control of exactly this setting, and not that of one of its levels."""
        section = self._section_at(path) if path else None
        controls = self.panel(section.key).controls if section else []
        return next((x for x in controls if _comparable(x.spot.setting) == _comparable(path)), None)

    def label_at(self, path: Path) -> str:
        """Return what a setting is called, if it has a control or would have beside the others."""
        if control := self.control_of(path):
            return control.spot.label
        section = self._section_at(path) if path else None
        for each in self.panel(section.key).controls if section else ():
            known = declarations(each.spot.scopes[-1].group)
            is_beside = each.spot.setting[:-1] == path[:-1] and each.spot.setting[-1] in known
            if is_beside and path[-1] in known and (label := known[str(path[-1])].ask.label):
                return label
        return declarations(Design)[str(path[0])].ask.label if section and len(path) == 1 else ""

    def title_at(self, path: Path) -> str:
        section = self._section_at(path) if path else None
        return section.title if section else ""


def _comparable(path: Path) -> Path:
    """A list's only entry may be written without the list, and is then named without its index."""
    return (*path[:2], *(step for step in path[2:] if step != 0))
