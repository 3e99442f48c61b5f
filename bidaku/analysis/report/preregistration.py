"""What a study will do, written before it is run: its sample, methods, exclusions and analyses."""

from collections.abc import Iterator

from bidaku import __version__
from bidaku.analysis.declared.outcomes import declared_family
from bidaku.analysis.report.document.blocks import Block, Document, Heading, Paragraph
from bidaku.analysis.report.document.formats import document_files
from bidaku.analysis.report.methods.analyses import general_methods, model_methods, stated_codings
from bidaku.analysis.report.methods.sections import DEPARTURES, exclusion_rules, study_methods
from bidaku.analysis.report.methods.tense import in_future_tense
from bidaku.analysis.report.outline import paragraphs, with_references
from bidaku.analysis.report.topics import planned_topics
from bidaku.language.english import counted, listed
from bidaku.study import Study


def preregistration_files(study: Study, declared: str = "") -> dict[str, bytes]:
    """Return the preregistration as a web page, a Word file and LaTeX, by their names."""
    return document_files(preregistration(study, declared), "preregistration")


def preregistration(study: Study, declared: str = "") -> Document:
    """`declared` is a sentence on whether anybody had started when the analyses were fixed."""
    sections = {"Sample": _sample(study), **study_methods(study), "Exclusions": _exclusions(study)}
    sections |= planned_topics(study)
    sections["Analysis"] = _analyses(study)
    blocks: list[Block] = list(_questions(study))
    for heading, text in sections.items():
        # The departures are the experimenter's own words.
        blocks += (
            Heading(heading),
            *paragraphs(text if heading == DEPARTURES else in_future_tense(text)),
        )
    byline = f"The study {study.name}. Made by bidaku {__version__}. {declared}".strip()
    blocks = with_references(blocks, study.shared.references)
    return Document(f"Preregistration: {study.shared.title}", byline, blocks)


def _questions(study: Study) -> Iterator[Block]:
    asked = [f"“{x.name}”: {x.description}" for x in study.shared.analyses if x.description]
    if told := list(filter(None, [study.shared.description, *asked])):
        yield Heading("Aims")
        yield from map(Paragraph, told)


def _sample(study: Study) -> str:
    sizes = {" / ".join(x.levels.values()): x.design.participants_per_cell for x in study.cells}
    if len(set(sizes.values())) > 1:
        shares = ": " + listed(f"{size:,} in “{name}”" for name, size in sizes.items())
    else:
        shares = f", {max(sizes.values()):,} in each of {len(sizes)} conditions" * (len(sizes) > 1)
    return (
        f"The study had {counted(sum(sizes.values()), 'participant')}{shares}. A condition was "
        "closed on reaching its number, and the places of those who did not finish were given to "
        "others."
    )


def _exclusions(study: Study) -> str:
    said = [
        "Participants who did not finish were left out of the analyses.",
        exclusion_rules(study.phases, study.shared.exclude),
        "Trials with no answer within their time limit were left out."
        * any(
            getattr(phase, "time_limit_s", None) for phase in study.phases if phase.role == "test"
        ),
    ]
    return " ".join(filter(None, said))


def _analyses(study: Study) -> str:
    if not (analyses := study.shared.analyses):
        return "No model is declared in advance."
    families = [
        declared_family(x, [p for p in study.phases if p.name in x.phases]) for x in analyses
    ]
    each = map(model_methods, analyses, families, map(stated_codings, analyses))
    return "\n\n".join([general_methods(families), *each])
