"""Write the manual's generated pages: python -m scripts.write_reference"""

from scripts.reference.commands import command_reference
from scripts.reference.gallery import gallery_pages
from scripts.reference.markdown import DOCS
from scripts.reference.python_api import python_reference
from scripts.reference.settings import learner_reference, study_reference

PAGES = {
    DOCS / "reference/study-file.md": study_reference,
    DOCS / "reference/learners.md": learner_reference,
    DOCS / "reference/commands.md": command_reference,
    DOCS / "reference/python.md": python_reference,
    **gallery_pages(),
}

if __name__ == "__main__":
    for page, write in PAGES.items():
        page.write_text(write(), "utf-8")
