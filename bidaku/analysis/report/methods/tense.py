"""The methods in the future tense, for a preregistration.

This knows the verbs that the methods use, and is no grammar of English. Quotations and forms
between slashes are left alone.
"""

import re

_TOKENS = re.compile(r"(“[^”]*”|(?<!\w)/[^/ ][^/]*/(?!\w)|\[[^\]]*\]|[\w'’-]+|[^\w\s])")
_FINITE = {
    **{"was": "be", "were": "be", "had": "have", "did": "do", "came": "come", "saw": "see"},
    **{"took": "take", "gave": "give", "went": "go", "began": "begin", "stood": "stand"},
    **{"wore": "wear", "could": ""},
}
"""Past forms that are no participles, with their stems."""
_AFTER_A_SUBJECT = {
    **{"heard": "hear", "made": "make", "held": "hold", "varied": "vary", "met": "meet"},
    **{x + "d": x for x in ("type", "rate", "replace", "fade", "advance", "combine", "agree")},
    **{x + "ed": x for x in ("listen", "answer", "mark", "press", "pick", "follow", "end")},
    **{x + "ed": x for x in ("differ", "reach", "finish", "test", "count")},
    **{"occurred": "occur", "modelled": "model", "shared": "share", "called": "call"},
    "kept": "keep",
    "left": "leave",
    "used": "use",
}
_SUBJECTS = {
    *("participants", "design", "study", "trial", "trials", "sounds", "feedback", "target"),
    *("each", "tests", "game", "they", "which", "slots", "that", "also", "word", "items"),
    *("analyses", "factor"),
}
_SUBORDINATORS = {"who", "that", "if", "when", "whenever", "until", "once", "before", "whose"}
_PRESENT = {"was": "is", "were": "are", "did": "do", "could": "can", "came": "comes"}
_SINGULAR_SUBJECTS = {"either", "target", "partner"}
_IN_ORDER = {"will be not": "will not be", "first will": "will first"}
_MISPLACED = re.compile("|".join(_IN_ORDER))


def in_future_tense(text: str) -> str:
    parts = _TOKENS.split(text)
    previous, is_passive, is_subordinate = "", False, False
    for place in range(1, len(parts), 2):
        word = parts[place]
        follows_subject = previous in _SUBJECTS or previous.endswith("”")
        follows_subject |= previous == "and" and not is_passive
        stem = _FINITE.get(word, _AFTER_A_SUBJECT.get(word) if follows_subject else None)
        if stem is not None:
            is_singular = previous in _SINGULAR_SUBJECTS
            present = _PRESENT.get(word, "has" if word == "had" else stem + "s" * is_singular)
            present = "have" if word == "had" and previous in ("they", "who") else present
            future = "can" if word == "could" else f"will {stem}"
            parts[place] = present if is_subordinate else future
            is_passive, is_subordinate = stem == "be", False
        elif previous == "participants" and re.fullmatch(r"[a-z]+[^e]ed", word):
            # Another package's verb. Its stem cannot be guessed, but this is never wrong.
            parts[place] = f"will have {word}"
        elif word.lower() in _SUBORDINATORS:
            is_subordinate = True
        elif word in ",.;":
            is_passive, is_subordinate = is_passive and word == ",", False
        previous = word.lower()
    return _MISPLACED.sub(lambda match: _IN_ORDER[match[0]], "".join(parts))
