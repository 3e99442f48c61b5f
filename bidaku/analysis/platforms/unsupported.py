"""Files that hold results in a form that cannot be read, and what to do with each."""

import re
from pathlib import PurePath

from bidaku.errors import UserError

_BESIDE = "Name the .csv file that PsychoPy saved for the whole session."
_FROM_R = "Save the table from R with write.csv."
_AS_CSV = "Export it as CSV."
_FORMATS = [
    # What it is, its suffixes, how it starts, and the remedy.
    ("R's own data file", ".rds .rda .rdata", r"RD[XA][23]\n", _FROM_R),
    ("an SPSS data file", ".sav .zsav", r"\$FL[23]", _AS_CSV),
    ("a Stata data file", ".dta", r"<stata_dta>", _AS_CSV),
    ("a MATLAB data file", ".mat", r"MATLAB \d", "Save the table with writetable."),
    ("a Parquet or Arrow file", ".parquet .feather", r"PAR1[\x00-\x1f]|ARROW1", _AS_CSV),
    ("a jamovi or JASP file", ".omv .jasp", None, _AS_CSV),
    ("an SQLite database", ".sqlite", r"SQLite format 3", "Export the table of trials as CSV."),
    ("PsychoPy's binary data file", ".psydat", None, _BESIDE),
    ("PsychoPy's log", "", r"\s*\d+\.\d{4} ?\t(EXP|DATA|INFO|WARNING) ?\t", _BESIDE),
    ("PsychoPy's summary of one loop", "", r".*\w\.\w+_raw[,\t].*\border\b", _BESIDE),
    ("a Python pickle", ".pkl .pickle", None, "Save the table with to_csv."),
    (
        "E-Prime's own data file",
        ".edat .edat2 .edat3 .emrg2 .emrg3",
        r"\*\*\* Header Start \*\*\*",
        "Export it from E-DataAid as text for Excel.",
    ),
    ("an EyeLink recording", ".edf", r"SR_RESEARCH", "Export a trial report from Data Viewer."),
    (
        "a Qualtrics survey, without its responses",
        ".qsf",
        r'\{"SurveyEntry"',
        "Export the responses as CSV, under Data & Analysis.",
    ),
    ("a web page or XML", ".xml .html .htm", r"(?i)\s*<(\?xml|!doctype|html)", _AS_CSV),
    ("a PDF", ".pdf", r"%PDF-", "Export the results as CSV."),
    ("a compressed file", ".gz .bz2 .xz .tar .tgz .7z .rar", None, "Unpack it first."),
]


def refuse_unsupported(path: str, head: str) -> None:
    suffix = PurePath(path).suffix.lower()
    for what, suffixes, start, remedy in _FORMATS:
        if suffix in suffixes.split() or (start and re.match(start, head[:5000])):
            raise UserError(f"{path} is {what}, which cannot be read as trials. {remedy}")
