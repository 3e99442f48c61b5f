"""Judging words with a phonotactic learner."""

import click

ALL: list[click.Command] = []
