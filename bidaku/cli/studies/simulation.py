"""The command that lets learners take a study."""

from contextlib import ExitStack

import click

from bidaku.cli.finding import any_study, launched_study
from bidaku.cli.installation import open_lab
from bidaku.cli.terminal import progress_bar, seed_option, set_option, tell
from bidaku.errors import UserError


@click.command()
@click.argument("study")
@click.option("--participants", type=click.IntRange(1, 100_000), metavar="N",
              help="By default, as many as the study plans: for chains, to their end.")  # fmt: skip
@click.option("--learner", metavar="NAME", help="By default, one that suits the study.")
@set_option
@click.option("--lapse", type=click.FloatRange(0, 1), default=0.05, show_default=True,
              help="The chance of guessing on each trial.")  # fmt: skip
@click.option("--temperature", type=click.FloatRange(0), metavar="T",
              help="Answer through the link that a fit estimates.")  # fmt: skip
@click.option("--bias", type=float, default=0, metavar="B",
              help="That link's readiness to click or say yes.")  # fmt: skip
@seed_option
@click.option("--replace", is_flag=True, help="Delete earlier simulated participants first.")
@click.option("--url", metavar="BASE", help="Go through the server at this address.")
@click.option("--key", prompt="Pilot key", prompt_required=False, hide_input=True,
              help="Ask for the study's pilot key, when the server's data is not on this machine. "
              "A key that is given here can be seen by the computer's other users.")  # fmt: skip
def simulate(
    study: str,
    participants: int | None,
    learner: str | None,
    settings: dict[str, str],
    lapse: float,
    temperature: float | None,
    bias: float,
    seed: int,
    replace: bool,
    url: str | None,
    key: str | None,
) -> None:
    """Let model learners take a launched study."""
    from bidaku.analysis.learner_choice import learner_for
    from bidaku.analysis.simulation import Simulator, supervision
    from bidaku.app.participants import pilot
    from bidaku.app.settings import SITE

    if (url or key) and not SITE.fullmatch(url or ""):
        raise UserError("Give --url the server's address, such as http://127.0.0.1:8000")
    if replace and key:
        raise UserError("--replace needs the server's data. Use the study's Models page instead.")
    with ExitStack() as stack:
        route: pilot.Route
        if url and key:
            design, route = any_study(study), pilot.ThroughHttp(url, key)
        else:
            lab = stack.enter_context(open_lab())
            launched = launched_study(lab, study)
            design = launched.study
            route = (
                pilot.ThroughHttp(url, launched.pilot_key) if url else pilot.Directly(lab, launched)
            )
        chosen = learner_for(design, learner)
        simulator = Simulator(chosen, settings, lapse, seed, temperature, bias)
        if replace:
            pilot.clear_simulated(lab, launched)
        name = simulator.learner.name + supervision(simulator.learner, settings, design)
        with progress_bar(f"Simulating with {name}") as progress:
            endings = pilot.simulate(route, design, simulator, participants, progress)
    if attention := simulator.attention(design):
        tell(f"The learner was {name}{attention}.")
    counts = ", ".join(f"{count} {status}" for status, count in endings.items())
    click.echo(f"Simulated participants ({simulator}): {counts}.")


ALL = [simulate]
