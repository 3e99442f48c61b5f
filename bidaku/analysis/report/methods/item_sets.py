"""How a study's tables of items were made, in words."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import product
from math import prod

from bidaku.analysis.report.methods.item_kinds import kind_columns, kind_name
from bidaku.analysis.report.methods.prose import across
from bidaku.language.english import counted, listed, times
from bidaku.stimuli.item_tables import ItemTable
from bidaku.stimuli.item_tables.forms import FormConstraint
from bidaku.stimuli.items import GENERATED_PICTURES, Item, is_picture, is_recording
from bidaku.study import Study
from bidaku.study.materials.tables import tables_in_use

_MOST_VALUES = 18
_MAIN = "items"


def describe_tables(study: Study) -> str:
    """Each fact is told apart, so that what differs between cells is said of that fact alone."""
    used = [tables_in_use(cell.design) for cell in study.cells]
    defined = (name for cell in study.cells for name in cell.design.tables)
    said = []
    for name in dict.fromkeys([_MAIN, *defined]):
        told = [sentences_about(name, each[name]) if name in each else [] for each in used]
        for place in range(max(map(len, told))):
            said.append(across(study.cells, [each[place] if each else "" for each in told]))
    return " ".join(filter(None, said))


def sentences_about(name: str, table: ItemTable) -> list[str]:
    """Every table has as many, some of them blank; or none, if there is nothing to tell."""
    is_crossed_at_once = bool(table.rows) and not (table.where or table.count or table.constraints)
    crossed = [_values(column, values) for column, values in table.cross.items() if values[1:]]
    each = f" for each value of {listed(f'“{x}”' for x in table.per)}" * bool(table.per)
    rules = {column: made.rules for column, made in table.columns.items() if made.rules}
    derived = (f"“{x}” ({listed(own, 'and then').replace('->', '→')})" for x, own in rules.items())
    dealt = listed(f"“{x}”" for x in table.deal)
    facts = [
        f"They had {listed(map(_constraint, table.constraints))}." * bool(table.constraints),
        f"Only the {kind_name(table.where)} were used." * bool(table.where),
        f"A random sample of {table.count or 0:,} was drawn{each}." * bool(table.count),
        f"Each was combined with {listed(crossed)}." * (bool(crossed) and not is_crossed_at_once),
        f"Each was named at random from the set “{table.labels}”." * bool(table.labels),
        f"Each had its {listed(derived)} derived by rule." * bool(rules),
        f"Each was paired at random with {_picture(table)}." * bool(table.pictures),
        f"The values of {dealt} were assigned anew for each participant." * bool(dealt),
    ]
    origin = _origin(table, crossed * is_crossed_at_once)
    if not any(facts) and (table.source or not origin):
        return []
    subject = "The items" + f" of the set “{name}”" * (name != _MAIN)
    return [f"{subject} {origin or 'came from a fixed list'}.", *facts]


def _origin(table: ItemTable, crossed: Sequence[str]) -> str:
    if table.shape:
        sounds = [f"{letter} from /{' '.join(phones)}/" for letter, phones in table.sounds.items()]
        return f"had the shape {table.shape}, with {listed(sounds)}"
    if table.grammar:
        return _grammar(table)
    if table.source:
        source = {"language": "the lexicon", _MAIN: "the main set"}.get(table.source)
        return f"came from {source or f'the set “{table.source}”'}"
    rows = [
        dict(zip(row, values, strict=True))
        for row in table.rows or ()
        for values in product(*row.values())
    ]
    if crossed:
        count = len(rows) * prod(map(len, table.cross.values()))
        parts = [_listed_rows(rows) or counted(len(rows), "base item")] * (len(rows) > 1)
        return f"were the {count:,} combinations of {listed([*parts, *crossed])}"
    return f"were {told}" if (told := _listed_rows(rows)) else ""


def _listed_rows(rows: Sequence[Item]) -> str:
    """Name rows, kind by kind, by a column that tells them all apart, if one does."""
    columns = sorted(rows[0], key=lambda name: name != "form") if rows else []
    naming = [x for x in columns if len({row[x] for row in rows} - {""}) == len(rows)]
    if not naming or any(is_recording(x[naming[0]]) or is_picture(x[naming[0]]) for x in rows):
        return ""
    column, kinds = naming[0], defaultdict(list)
    telling = [name for name in kind_columns(rows) if name != column]
    for row in rows:
        kinds[kind_name({name: [row[name]] for name in telling}, "")].append(row[column])
    if len(kinds) == 1 or len(rows) > _MOST_VALUES:
        return _values(column, [row[column] for row in rows])
    each = (f"{kind}: {_shown(column, values)}" for kind, values in sorted(kinds.items()))
    return f"{_how_many(column, len(rows))} ({'; '.join(each)})"


def _how_many(column: str, count: int) -> str:
    return (
        counted(count, "form") if column == "form" else f"{counted(count, 'value')} of “{column}”"
    )


def _shown(column: str, values: Sequence[str]) -> str:
    return ", ".join(f"/{each}/" if column == "form" else each for each in values)


def _values(column: str, values: Sequence[str]) -> str:
    counts = Counter(values)
    if len(counts) > _MOST_VALUES:
        shown = f"e.g., {_shown(column, list(counts)[:3])}"
    elif len(counts) < len(values):
        shown = ", ".join(f"{value} {times(count)}" for value, count in sorted(counts.items()))
    else:
        shown = _shown(column, values)
    return f"{_how_many(column, len(values))} ({shown})"


def _picture(table: ItemTable) -> str:
    first, *_ = table.pictures or [""]
    return f"a generated {first.removesuffix('s')}" if first in GENERATED_PICTURES else "a picture"


def _grammar(table: ItemTable) -> str:
    rules = "; ".join(f"{name} → {' | '.join(texts)}" for name, texts in table.grammar.items())
    unit = "words" if table.spaces else "symbols"
    limits = [f"{' to '.join(map(str, sorted(table.length)))} {unit}"] * bool(table.length)
    limits += [f"a different {listed(table.different)}"] * bool(table.different)
    return f"were generated by a grammar ({rules})" + f", with {listed(limits)}" * bool(limits)


def _constraint(constraint: FormConstraint) -> str:
    if constraint.among is None:
        return f"no {constraint.ban}" if constraint.ban else f"{constraint.require}"
    among = {"C": "consonants", "V": "vowels"}.get(constraint.among, f"segments {constraint.among}")
    distance = f" at a distance of {constraint.distance}" if constraint.distance else ""
    if (feature := constraint.agree or constraint.differ) == "sound":
        return f"{'identical' if constraint.agree else 'no identical'} {among}{distance}"
    return f"{among} {'agreeing' if constraint.agree else 'differing'} in [{feature}]{distance}"
