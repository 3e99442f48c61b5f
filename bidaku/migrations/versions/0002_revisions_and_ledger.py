"""Revisions of wording, a ledger of bonuses, runs' devices, and two more kinds of link.

Columns are added in place. SQLite's other way, copying a table, would delete its dependants' rows.
"""

import secrets

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.add_column("invitations", sa.Column("made_by", sa.Integer()))
    op.add_column("studies", sa.Column("origin", sa.Text()))
    for table in ("versions", "runs"):
        op.add_column(
            table, sa.Column("revision", sa.Integer(), nullable=False, server_default="1")
        )
    op.add_column("versions", sa.Column("former_recruiters", sa.JSON()))
    op.add_column("runs", sa.Column("device", sa.JSON()))
    op.add_column("runs", sa.Column("signs", sa.JSON()))
    _add_revisions()
    _move_bonuses_to_ledger()
    _add_links()


def _add_revisions() -> None:
    op.create_table(
        "revisions",
        sa.Column("version_id", sa.Integer(), nullable=False),
        sa.Column("number", sa.Integer(), nullable=False),
        sa.Column("files", sa.JSON(), nullable=False),
        sa.Column("stamp", sa.Text(), nullable=False),
        sa.Column("replaced_at", sa.DateTime(), nullable=False),
        _reference("revisions", "version_id", "versions", "CASCADE"),
        sa.PrimaryKeyConstraint("version_id", "number", name=op.f("pk_revisions")),
    )


def _move_bonuses_to_ledger() -> None:
    op.create_table(
        "bonus_payments",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("list_id", sa.Integer(), nullable=False),
        sa.Column("run_id", sa.Integer()),
        sa.Column("erased_payee", sa.Text()),
        sa.Column("cents", sa.Integer(), nullable=False),
        _reference("bonus_payments", "list_id", "bonus_lists", "CASCADE"),
        _reference("bonus_payments", "run_id", "runs", "SET NULL"),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_bonus_payments")),
    )
    for column in ("list_id", "run_id"):
        op.create_index(op.f(f"ix_bonus_payments_{column}"), "bonus_payments", [column])
    op.execute(
        "INSERT INTO bonus_payments (list_id, run_id, cents) "
        "SELECT list_id, run_id, cents FROM bonuses"
    )
    op.drop_table("bonuses")


def _add_links() -> None:
    links = sa.table("links", *map(sa.column, ("token", "study_id", "recruiter")))
    study_ids = op.get_bind().scalars(sa.text("SELECT id FROM studies")).all()
    rows = [
        {"token": secrets.token_hex(8), "study_id": study_id, "recruiter": recruiter}
        for study_id in study_ids
        for recruiter in ("supervised", "other")
    ]
    op.bulk_insert(links, rows)


def _reference(table: str, column: str, to: str, on_delete: str) -> sa.ForeignKeyConstraint:
    name = op.f(f"fk_{table}_{column}")
    return sa.ForeignKeyConstraint([column], [f"{to}.id"], name=name, ondelete=on_delete)
