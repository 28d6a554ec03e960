"""The visit that a session belongs to, and the site that a participant took part at."""

import sqlalchemy as sa
from alembic import op

revision = "0011"
down_revision = "0010"


def upgrade() -> None:
    op.add_column("participants", sa.Column("visit_records", sa.JSON))
    op.add_column("participants", sa.Column("due_at", sa.DateTime))
    op.add_column("sessions", sa.Column("visit", sa.Integer, nullable=False, server_default="1"))
    op.add_column("attempts", sa.Column("pings_shown", sa.Integer))
    op.add_column("attempts", sa.Column("shown_ping_mean_ms", sa.Double))
    _add_sites()


def _add_sites() -> None:
    for name in ("participants", "parties", "matches", "changes"):
        op.add_column(name, sa.Column("site", sa.Text, nullable=False, server_default=""))
    for name in ("parties", "matches"):
        op.add_column(name, sa.Column("number", sa.Integer))
        op.create_index(f"ix_{name}_site_number", name, ["site", "number"], unique=True)
    op.add_column(
        "participants", sa.Column("merged", sa.Boolean, nullable=False, server_default=sa.false())
    )
    op.add_column("participants", sa.Column("decline_hash", sa.Text))
    with op.batch_alter_table("participants") as table:
        table.drop_constraint("uq_participants_kind_number", type_="unique")
        table.create_unique_constraint(
            "uq_participants_kind_site_number", ["kind", "site", "number"]
        )
