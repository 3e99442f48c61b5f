"""The utterances in a file that holds more: a CHAT transcript's tier, or a table's column."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence

from bidaku.errors import UserError
from bidaku.language.headings import listed_columns, names_sounds, note_columns, require_column
from bidaku.notes import note
from bidaku.tables import column_name, missing_values, parse_table

_OPENING = 20_000
_MAIN_TIER = re.compile(r"\*[^\s:]+:")
_HEADER = re.compile(r"^@.*(\n\t.*)*\n?", re.MULTILINE)
_CHAT = re.compile(r"^(\*\w+:\t|@Participants:|%x?(pho|mod):\s)", re.MULTILINE)
_TIERS = ("%pho", "%mod")
"""What was said, and the adult model of it. Older files write `%xpho` and `%xmod`."""
_SOUND_TIER = re.compile(r"^%x?(?:pho|mod):", re.MULTILINE)
_UNTRANSCRIBED = frozenset({"*", "xxx", "yyy", "www"})
_NO_SPEECH = re.compile(
    r"\x15[^\x15]*\x15"  # A time in the recording.
    r"|\((?:\.+|[\d:]*\.\d*)\)"  # A pause.
    r"|\[[/=!?%*+<>:^][^\]]*\]|<\d+w?>"  # A comment, or a word's number.
    r"|(?<!\S)(?:\+[^\w\s]+|[.?!,0#])(?!\S)"  # The end of an utterance, or no speech.
    r"|[‹›+^]"  # Groups of words, compounds, and pauses within words.
)
_HEADING = re.compile(r'"?([A-Za-z][A-Za-z0-9_. ()-]{0,40})?"?')


def is_chat(text: str) -> bool:
    opening = text[:_OPENING]
    return ":" in opening and _CHAT.search(opening) is not None


def chat_utterances(text: str, name: str, tier: str | None, speakers: str | None) -> str:
    """Return the words of a phonological tier, with each utterance on its line of the file."""
    from pylangacq import CHAT

    # The library would drop a tier that follows a comment.
    body = _HEADER.sub("", text)
    chat = CHAT.from_strs([body], parallel=False, strict=False, mor_tier=None, gra_tier=None)
    spoken = [
        (x.participant, x.tiers or {}) for x in chat.utterances() if x.participant is not None
    ]
    turns = [
        (speaker, {x.replace("%x", "%"): tiers[x] for x in sorted(tiers, reverse=True)})
        for speaker, tiers in spoken
    ]
    lines = [number for number, line in enumerate(text.split("\n"), 1) if _MAIN_TIER.match(line)]
    found = sum(bool(_SOUND_TIER.match(f"{label}:")) for _, tiers in spoken for label in tiers)
    if len(lines) != len(turns) or found != len(_SOUND_TIER.findall(text)):
        raise UserError(
            f"{name} is a CHAT transcript in which some line belongs to no utterance. Each %pho or "
            "%mod must follow its own speaker's line, with a tab after each colon."
        )
    wanted = _speakers(speakers, [speaker for speaker, _ in turns], name)
    own = [(line, *turn) for line, turn in zip(lines, turns, strict=True) if turn[0] in wanted]
    present = [label for label in _TIERS if any(label in tiers for _, _, tiers in own)]
    label = _tier(tier, present, name)
    kept: dict[int, str] = {}
    heard: Counter[str] = Counter()
    aside = Counter({"by other speakers": len(turns) - len(own)})
    for line, speaker, tiers in own:
        words = _NO_SPEECH.sub("", tiers.get(label, "")).split()
        if not words or _UNTRANSCRIBED.intersection(words):
            aside["with an untranscribed word" if words else f"with nothing on {label}"] += 1
        else:
            kept[line] = " ".join(words)
            heard[speaker] += 1
    said = f"{name}: read the {label} tier of " + ", ".join(
        f"{x} ({n:,})" for x, n in heard.items()
    )
    reasons = ", ".join(f"{count:,} {why}" for why, count in (+aside).items())
    left = "".join(f" Not used: {each}." for each in present if each != label)
    if not kept:
        raise UserError(f"{name} has no whole utterance on {label}: {reasons}.")
    note(f"{said}.{left}{f' Utterances set aside: {reasons}.' * bool(reasons)}")
    return _at_their_lines(kept.items())


def _speakers(given: str | None, present: Sequence[str], name: str) -> set[str]:
    codes = {each.upper(): each for each in present}
    wanted = (given or "").upper().replace(",", " ").replace("*", " ").split() or list(codes)
    if found := {codes[each] for each in wanted if each in codes}:
        if absent := [each for each in wanted if each not in codes]:
            note(f"{name} has no speaker {', '.join(absent):.60}.")
    elif given:
        raise UserError(f"{name} has no speaker {given:.60}. It has {', '.join(codes.values())}.")
    return found


def _tier(given: str | None, present: Sequence[str], name: str) -> str:
    if not present:
        raise UserError(
            f"{name} looks like a CHAT transcript with no %pho or %mod tier, so it has spellings "
            "and no sounds. Transcribe its utterances, and save one on each line as plain text."
        )
    label = f"%{given.lower().lstrip('%').removeprefix('x')}" if given else present[0]
    if label not in present:
        raise UserError(f"{name} has no tier `{given:.60}`. It has {' and '.join(present)}.")
    return label


def is_table(text: str, name: str, column: str | None) -> bool:
    """Whether its first line has several headings: that of `column`, or one such as `ipa`.

    In a file that is named as a table, any headings will do.
    """
    cells = re.split('[\t;,]|(?<=") (?=")', text[:_OPENING].lstrip("\n").partition("\n")[0])
    if column:
        return len(cells) > 1 or column_name(cells[0]) == column_name(column)
    are_headings = len(cells) > 1 and all(map(_HEADING.fullmatch, cells))
    names = [column_name(cell.strip('"')) for cell in cells if " " not in cell]
    is_named_so = name.lower().endswith((".csv", ".tsv")) and len(names) == len(cells)
    return are_headings and ((is_named_so and all(cells[1:])) or any(map(names_sounds, names)))


def table_utterances(content: bytes, name: str, column: str | None) -> str:
    """Return the cells of one column, each on its line of the file."""
    table = parse_table(content, name)
    if column:
        chosen = require_column(column, table.columns, name)
    else:
        with_text = (
            heading
            for place, heading in enumerate(table.columns)
            if names_sounds(heading) and any(x.isalpha() for row in table.rows for x in row[place])
        )
        if len(candidates := list(with_text)) != 1:
            raise UserError(
                f"{name} is a table, and it is not clear which column holds the utterances: "
                f"{listed_columns(candidates or table.columns)}. "
                "Name one as the column (--column NAME)."
            )
        [chosen] = candidates
    place = table.columns.index(chosen)
    missing = missing_values([row[place] for row in table.rows])
    cells = zip(table.lines, (row[place] for row in table.rows), strict=True)
    kept = [(line, cell.replace("\n", " ")) for line, cell in cells if cell not in missing]
    empty = len(table.rows) - len(kept)
    aside = f" Rows set aside for having no utterance: {empty:,}." * bool(empty)
    note_columns(name, {chosen: "utterances"}, table.columns, aside)
    return _at_their_lines(kept)


def _at_their_lines(utterances: Iterable[tuple[int, str]]) -> str:
    parts: list[str] = []
    last = 1
    for line, utterance in utterances:
        parts.append("\n" * max(line - last, bool(parts)) + utterance)
        last = line
    return "".join(parts) + "\n"
