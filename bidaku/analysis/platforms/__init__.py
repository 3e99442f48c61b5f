"""Results from jsPsych, PCIbex, Qualtrics, Gorilla, PsychoPy and R, in a file or a folder."""

from bidaku.analysis.platforms.reading import read_results
from bidaku.analysis.platforms.results import Results
from bidaku.analysis.platforms.selection import Selection

__all__ = ["Results", "Selection", "read_results"]
