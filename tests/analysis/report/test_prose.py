from types import SimpleNamespace

import pytest

from bidaku.analysis.report.methods.prose import across


@pytest.mark.parametrize(
    ("levels", "sentences", "merged"),
    [
        (
            "248",
            ["It had 8 words.", "It had 16 words.", "It had 32 words."],
            "It had 8, 16 or 32 words (when “size” was 2, 4 and 8, respectively).",
        ),
        (
            "abcd",
            ["It had 8 words.", "It had 9 words.", "It had 8 words.", "It had 8 words."],
            "It had 9 (in the condition “b”) or 8 (in the other conditions) words.",
        ),
        (
            "ab",
            ["The prompt was “Is it big?”", "The prompt was “Is it small?”"],
            "The prompt was “Is it big?” in the condition “a”; and “Is it small?” in “b”.",
        ),
        (
            "ab",
            ["It had 2 words (/pa/, /ti/) in all.", "It had 2 words (/ku/, /mo/) in all."],
            "It had 2 words (in the condition “a”, /pa/, /ti/. In “b”, /ku/, /mo/) in all.",
        ),
        (
            "ab",
            ["Feedback followed each answer.", ""],
            "In the condition “a”, feedback followed each answer.",
        ),
        (
            "ab",
            ["It was slow. It was long.", "It was fast. It was long."],
            "In the condition “a”, it was slow. It was long. "
            "In the condition “b”, it was fast. It was long.",
        ),
    ],
)
def test_what_conditions_share_is_said_once(levels, sentences, merged):
    assert across([SimpleNamespace(levels={"size": x}) for x in levels], sentences) == merged
