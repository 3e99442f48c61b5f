"""Simulated runs through a study's blocks, with no database: alone, in pairs and in chains."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache
from itertools import count
from typing import Any

from bidaku.study import Cell, Materials, Plan, Study, draw_plan
from bidaku.study.export.codes import with_derived_codes
from bidaku.study.export.columns import ExportColumns, trial_values
from bidaku.study.export.first_answers import Answered, with_first_answers
from bidaku.study.materials.stored import materials_of
from bidaku.study.plans.gates import directs, game_in, gates_at
from bidaku.study.plans.generations import (
    FIRST_GENERATION,
    Generation,
    chain_number,
    first_language,
    produced,
)
from bidaku.study.plans.plan import block_end, checkpoint_at, measures, obstacle
from bidaku.study.plans.turns import Move, paired, with_moves
from bidaku.tasks import TASKS
from bidaku.tasks.trial import ScoredResponse, Trial

Answers = Callable[[Sequence[Trial], Cell, object], list[Any]]
"""Returns what a browser would send for each of a participant's trials so far."""


@dataclass
class _Run:
    cell: Cell
    plan: Plan
    identity: object
    answers: Answers
    status: str = "active"
    first: int = 1
    failed: list[str] = field(default_factory=list)
    """The phases whose rule flagged it."""
    partner: "_Run | None" = None
    leads: bool = False
    scored: dict[int, ScoredResponse] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.trials = {trial.number: trial for trial in self.plan.trials}
        self.game = game_in(self.plan.gates)

    @property
    def moves(self) -> list[Move]:
        return [(self.trials[number], scored) for number, scored in self.scored.items()]

    def go_on(self) -> bool:
        """Take every block that is due, and return whether there was any."""
        start = self.first, self.status
        while self.status == "active" and all(
            gate.waits_for == "clock" or self._catch_up(gate.number)
            for gate in gates_at(self.plan.gates, self.first)
        ):
            self._take_block()
        return start != (self.first, self.status)

    def _take_block(self) -> None:
        if self.first > (length := len(self.trials)):
            self.status = "complete"
            return
        last = block_end(self.plan.checkpoints, self.plan.gates, self.first, length)
        block = [self.trials[number] for number in range(self.first, last + 1)]
        so_far = [*map(self.trials.__getitem__, self.scored), *block]
        given = self.answers(so_far, self.cell, self.identity)[len(self.scored) :]
        for trial, answer in zip(block, given, strict=True):
            self.scored[trial.number] = TASKS[trial.task].read_answer(trial, answer)
        self.first = last + 1
        if checkpoint := checkpoint_at(self.plan.checkpoints, last):
            outcome = checkpoint.decide({n: measures(each) for n, each in self.scored.items()})
            self.first = checkpoint.next_trial(outcome)
            self.failed += [checkpoint.phase] * (outcome == "flag")
            self.status = "screened-out" if outcome == "screen-out" else "active"

    def _catch_up(self, turn: int) -> bool:
        """Put the partner's moves into the run's trials. Return whether the turn needs no more."""
        assert self.game
        if self.partner is None:
            return False
        for each in range(max(turn - 1, 1), self.game.moves_before(turn, self.leads) + 1):
            if (theirs := self.partner.move_in(each)) is None:
                return False
            own, number = self.move_in(each), self.game.trial(each)
            moves = (own, theirs) if directs(each, self.leads) else (theirs, own)
            self.trials[number] = with_moves(self.trials[number], *moves)
        return True

    def move_in(self, turn: int) -> Move | None:
        assert self.game
        number = self.game.trial(turn)
        return (self.trials[number], self.scored[number]) if number in self.scored else None

    def game_trials(self) -> list[Trial]:
        assert self.game
        return [self.trials[self.game.trial(turn + 1)] for turn in range(self.game.turns)]


def _play(leader: _Run, other: _Run) -> None:
    drawn = leader.game_trials(), other.game_trials()
    for index, (run, partner) in enumerate([(leader, other), (other, leader)]):
        run.partner, run.leads = partner, index == 0
        turns = paired(drawn[index], drawn[1 - index], run.leads, run.cell.design.pairs)
        run.trials |= {trial.number: trial for trial in turns}
    while leader.go_on() | other.go_on():
        pass


@dataclass
class Cohort:
    """Participants who are dealt evenly to a study's cells, variants and chains."""

    study: Study
    answers: Answers
    confederate: Callable[[str], Answers]
    """Returns the answers of the learner that has this name."""
    seed: int

    def __post_init__(self) -> None:
        self._materials = cache(lambda cell, variant: materials_of(self.study.cells[cell], variant))
        self._columns = ExportColumns.of([self.study])
        self._chains: dict[tuple[int, int], Generation] = {}
        self._chain_numbers = count(chain_number(self.study, len(self.study.cells), 1))

    def take(self, participants: int) -> Iterator[Answered]:
        """Yield each trial with its row of the export. The last person's partner comes too."""
        return with_derived_codes(self._groups(participants), self.study)

    def _groups(self, participants: int) -> Iterator[Answered]:
        taken, cells = [0] * len(self.study.cells), self.study.cells
        while (index := sum(taken)) < participants:
            cell = taken.index(min(taken))
            design = cells[cell].design
            variant = taken[cell] // design.group_size % design.variants + 1
            taken[cell] += design.group_size
            yield from with_first_answers(self._group(cell, variant, index), [self.study])

    def _group(self, cell_index: int, variant: int, index: int) -> Iterator[Answered]:
        cell, materials = self.study.cells[cell_index], self._materials(cell_index, variant)
        design = cell.design
        generation = self._due(cell_index, variant) if design.chains else FIRST_GENERATION

        def start(identity: object, answers: Answers) -> _Run:
            plan = draw_plan(
                cell, materials, "simulated", self.seed, identity, generation=generation
            )
            return _Run(cell, plan, identity, answers)

        group = [start(index + each, self.answers) for each in range(design.group_size)]
        for run in group:
            run.go_on()
        players = [run for run in group if run.status == "active"]
        if players and (name := design.pairs.confederate):
            players.insert(0, stand_in := start(f"stand-in {index}", self.confederate(name)))
            assert stand_in.game
            stand_in.scored = dict.fromkeys(range(1, stand_in.game.first), ScoredResponse(""))
            stand_in.first = stand_in.game.first
        if len(players) == 2:
            _play(*players)
        shared = {"simulated": True, "version": 1, **cell.levels, "variant": variant}
        if design.chains:
            standing = self._pass_on(group, (cell_index, variant), materials)
            shared |= {"passed_on": int(standing == "passed"), "chain_place": standing}
        for seat, run in enumerate(group):
            own = shared | {"participant": index + seat + 1, "failed": " ".join(run.failed)}
            own["status"] = "unpaired" if run.status == "active" else run.status
            if run.partner:
                own |= {"pair": index + 1, "partner": index + 2 - seat if group[1:] else None}
            for trial, scored in run.moves:
                values = trial_values(trial, scored, self._columns.name_of)
                values |= self._columns.situation_cells(trial)
                yield trial, own | _delay(trial, cell) | values

    def _due(self, cell: int, variant: int) -> Generation:
        """Return a chain's next generation. One that has ended is followed by a new chain."""
        chains = self.study.cells[cell].design.chains
        assert chains
        first = Generation(chain_number(self.study, cell, variant))
        if self._chains.setdefault((cell, variant), first).number > chains.generations:
            self._chains[cell, variant] = Generation(next(self._chain_numbers))
        return self._chains[cell, variant]

    def _pass_on(self, group: Sequence[_Run], chain: tuple[int, int], materials: Materials) -> str:
        cell, learnt = group[0].cell, self._chains[chain]
        assert cell.design.chains
        if any(run.status != "complete" for run in group):
            return "late"
        if any(run.failed for run in group):
            return "failed"
        known = learnt.language or first_language(cell.design, materials)
        language = produced(cell.design.chains, known, group[-1].moves)
        heir = Generation(learnt.chain, learnt.number + 1, language)
        if problem := obstacle(cell, materials, heir):
            return problem
        self._chains[chain] = heir
        return "passed"


def _delay(trial: Trial, cell: Cell) -> dict[str, float]:
    """A learner is back as soon as the window opens."""
    sittings = cell.design.sittings
    number = int(trial.properties["sitting"]) if sittings else 1
    return {"delay_hours": sittings[number - 2].hours[0]} if number > 1 else {}
