"""An index by which a page finds where a participant stands without reading all their sessions."""

from alembic import op

revision = "0008"
down_revision = "0007"


def upgrade() -> None:
    op.create_index(
        "ix_sessions_participant_id_status_position",
        "sessions",
        ["participant_id", "status", "position"],
    )
