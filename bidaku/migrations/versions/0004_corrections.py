"""What a revision corrected in the items' keys and columns."""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    op.add_column("revisions", sa.Column("corrections", sa.JSON()))
