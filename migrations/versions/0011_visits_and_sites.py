"""The visit that a session belongs to, and the site that a participant took part at."""

import sqlalchemy as sa
from alembic import op

revision = "0011"
down_revision = "0010"


def upgrade() -> None:
    op.add_column("sessions", sa.Column("visit", sa.Integer, nullable=False, server_default="1"))
    op.add_column("attempts", sa.Column("pings_shown", sa.Integer))
    op.add_column("attempts", sa.Column("shown_ping_mean_ms", sa.Double))
