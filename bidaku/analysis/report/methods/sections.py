"""A study's methods under their headings, as a report and a preregistration both have them."""

import re
from collections.abc import Iterable

from bidaku.analysis.report.document.references import CITATION, in_apa_style
from bidaku.analysis.report.methods.materials import design_and_materials
from bidaku.analysis.report.methods.procedure import procedure
from bidaku.language.english import listed
from bidaku.study import Study
from bidaku.study.settings.exclusions import Exclusion
from bidaku.tasks.base import Phase

DEPARTURES = "Departures from the study followed"
_FOLLOWS = re.compile(
    r"\b(after|manner of|as in|(based|modell?ed) on|following|follows|replicat\w+|adapt\w+"
    r"|inspired by|extends|(extension|version|experiments?( \w+)?) of)\b",
    re.IGNORECASE,
)
_EXPERIMENT = re.compile(r"\bExperiment \w+ of $")
_SENTENCE_END = re.compile(r"(?<!\bal)[.?!]\s+")
_OPENING_WORD = re.compile(r"^(After|Following|Replicating) ")


def study_methods(study: Study) -> dict[str, str]:
    """Return text under each heading, with a blank line between paragraphs."""
    told = {
        "Design and materials": f"{_followed(study)} {design_and_materials(study)}".strip(),
        "Procedure": procedure(study),
        DEPARTURES: " ".join(study.shared.departures),
    }
    return {heading: text for heading, text in told.items() if text}


def exclusion_rules(phases: Iterable[Phase], exclusions: Iterable[Exclusion]) -> str:
    rules = listed(dict.fromkeys(f"“{x.name}”" for x in phases if x.rule))
    whom = [f"those who did not meet the criteria of {rules}"] * bool(rules)
    whom += [f"{x} (“{x.reason}”)" for x in exclusions]
    return f"The analyses left out {'; and '.join(whom)}." * bool(whom)


def _followed(study: Study) -> str:
    """Name the works that the description cites after words such as “after” or “based on”."""
    cited = dict.fromkeys(
        "".join(_EXPERIMENT.findall(sentence[: match.start()]))
        + in_apa_style(_OPENING_WORD.sub("", match["authors"]), match["year"])
        for sentence in _SENTENCE_END.split(" ".join(study.shared.description.split()))
        for match in CITATION.finditer(sentence)
        if _FOLLOWS.search(sentence, 0, match.end())
    )
    return f"The study was based on {listed(cited)}." if cited else ""
