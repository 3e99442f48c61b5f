"""The design check: plans are drawn as participants would get them, and nothing is stored."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from bidaku.errors import UserError
from bidaku.fixes import Fix
from bidaku.options import Path
from bidaku.study.cells import located
from bidaku.study.checks import foils, leakage, length, links, order, procedure
from bidaku.study.checks.acoustics import Recordings, acoustic_cues
from bidaku.study.checks.features import feature_cues
from bidaku.study.checks.file_findings import file_findings
from bidaku.study.checks.findings import Finding, Remark, merge, span
from bidaku.study.checks.planned_runs import PlannedCell, plan_cell
from bidaku.study.checks.proportions import proportions, unused_weights
from bidaku.study.checks.real_words import known_words, real_words
from bidaku.study.checks.trained_items import trained_items
from bidaku.study.checks.transitions import transitions, undotted_words
from bidaku.study.export.columns import require_distinct_columns
from bidaku.study.materials import AllMaterials, Materials
from bidaku.study.materials.stored import stored_materials
from bidaku.study.plans.size import draw_within_limits
from bidaku.study.settings.check_catalogue import TITLES
from bidaku.study.sharing.bundle import frozen_stimuli
from bidaku.study.study import Study

if TYPE_CHECKING:
    import pandas as pd

_Remarks = Iterator[tuple[PlannedCell | None, Remark]]
_OF_EACH_CELL = (
    leakage.doubtful_claims,
    leakage.overlap,
    transitions,
    undotted_words,
    proportions,
    unused_weights,
    order.repeats,
    order.uneven_blocks,
    foils.foil_frequency,
    foils.unheard_words,
    foils.stray_foils,
    foils.side_bias,
    foils.appearances,
    procedure.stream_edges,
    procedure.mixed_voices,
    procedure.oversights,
    procedure.silent_listening,
    procedure.near_labels,
)


@dataclass(frozen=True, repr=False)
class Review:
    """What the design check found, and how long each cell takes."""

    findings: Sequence[Finding]
    """The gravest first."""
    lengths: Sequence[length.Length]
    materials: AllMaterials

    @property
    def blocking(self) -> list[Finding]:
        return [each for each in self.findings if each.severity == "blocking"]

    @property
    def warnings(self) -> list[Finding]:
        """Those that the study has not accepted."""
        return [each for each in self.findings if each.severity == "warning" and not each.accepted]

    def to_frame(self) -> "pd.DataFrame":
        """Return a row for each finding."""
        import pandas as pd

        return pd.DataFrame(map(vars, self.findings))

    def __repr__(self) -> str:
        minutes = span((each.minutes for each in self.lengths), ".0f")
        counts = f"{len(self.blocking)} blocking, {len(self.warnings)} to consider"
        lines = [f"  {x.severity} [{x.name}]: {x}" for x in (*self.blocking, *self.warnings)]
        heading = f"Design check: {len(self.findings)} findings, {counts}. About {minutes} min."
        return "\n".join([heading, *lines])


def check_study(study: Study, materials: AllMaterials | None = None) -> list[list[Materials]]:
    """Return the materials of each variant of each cell, or raise the first mistake."""
    groups = _groups(study, materials or draw_within_limits(study))
    with located(study.cells[0].lines):
        if study.shared.checks.model_fields_set & {"language", "pronunciations"}:
            known_words(study)
        if blocking := _merged(study, _contradictions(study, groups)):
            raise UserError("\n".join(map(str, blocking)))
    return [list(group.variants) for group in groups]


def review(study: Study, materials: AllMaterials | None = None) -> Review:
    """Check a study's design for confounds and mistakes, and estimate its length.

    Parameters
    ----------
    study : Study
        What `load_study` returned.
    materials : optional
        Each cell's variants, if they have been drawn already.

    Returns
    -------
    Review
        Its `findings` and `lengths`. `to_frame()` has the findings as a DataFrame.

    Raises
    ------
    UserError
        If the study's items or trials cannot be drawn at all.

    Examples
    --------
    >>> bidaku.review(bidaku.load_study("triplet-stream")).blocking
    []
    """
    groups = _groups(study, materials or given_materials(study))
    recordings = Recordings(study.folder)
    with located(study.cells[0].lines):
        lengths = [length.estimate_length(group, recordings) for group in groups]
        remarks = [
            *_contradictions(study, groups),
            *_judgements(study, groups, lengths, recordings),
        ]
    if idle := study.shared.checks.accept.keys() - {remark.name for _, remark in remarks}:
        about, path = "Nothing was found for", ("checks", "accept")
        removed: dict[Path, None] = dict.fromkeys((*path, name) for name in sorted(idle))
        fix = Fix("Remove them, so that they hide nothing later", removed)
        remark = Remark("needless-accept", path, about, examples=sorted(idle), fix=fix)
        remarks.append((None, remark))
    findings = [*file_findings(study), *_merged(study, iter(remarks))]
    findings.sort(key=lambda each: list(TITLES).index(each.severity))
    return Review(findings, lengths, [group.variants for group in groups])


def given_materials(study: Study) -> AllMaterials:
    """Return the materials stored with a launched or shared study, or else draw them."""
    frozen = frozen_stimuli(study)
    return frozen.materials if frozen else stored_materials(study) or draw_within_limits(study)


def _groups(study: Study, materials: AllMaterials) -> list[PlannedCell]:
    require_distinct_columns(study)
    return [plan_cell(study, *each) for each in zip(study.cells, materials, strict=True)]


def _merged(study: Study, remarks: _Remarks) -> list[Finding]:
    return merge(study, ((group.cell if group else None, remark) for group, remark in remarks))


def _contradictions(study: Study, groups: Sequence[PlannedCell]) -> _Remarks:
    for group in groups:
        for check in (leakage.broken_promises, order.broken_orders, foils.identical_options):
            yield from ((group, remark) for remark in check(group))
    yield from leakage.false_claims(groups)
    yield from ((None, remark) for remark in links.moving_sittings(study))


def _judgements(
    study: Study,
    groups: Sequence[PlannedCell],
    lengths: Sequence[length.Length],
    recordings: Recordings,
) -> _Remarks:
    for group, its_length in zip(groups, lengths, strict=True):
        remarks = [remark for check in _OF_EACH_CELL for remark in check(group)]
        remarks += [*acoustic_cues(group, recordings), *length.time_out(group, its_length)]
        remarks += [*links.chains(group, its_length), *links.pairs(group, its_length)]
        yield from ((group, remark) for remark in remarks)
    yield from trained_items(groups)
    yield from real_words(groups, known_words(study))
    yield from feature_cues(groups)
    for remark in (*length.unequal_lengths(lengths), *procedure.idle_factors(study)):
        yield None, remark
    plans = sum(len(group.runs) for group in groups)
    planned = sum(each.participants for each in lengths)
    about = f"The first plans of every variant of every condition: {plans:,} in all"
    yield None, Remark("plans", (), f"{about}, for {planned:,} participants")
