"""Comparing learners across corpora."""

import click

ALL: list[click.Command] = []
