"""Inducing a lexicon and rules from words."""

import click

ALL: list[click.Command] = []
