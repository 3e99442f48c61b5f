"""Segmenting a corpus, and scoring the result."""

import click

ALL: list[click.Command] = []
