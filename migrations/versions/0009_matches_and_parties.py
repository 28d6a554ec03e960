"""Each attempt becomes the one seat of a match, and each participant who has played a party of one.

A match takes its attempt's id, and a party its member's. This file imports nothing of the app.
"""

import sqlalchemy as sa
from alembic import op

revision = "0009"
down_revision = "0008"

_PREFIXES = {"real": "P", "pilot": "PILOT", "simulated": "SIM"}
_IN_A_PARTY = (
    "id IN (SELECT participant_id FROM sessions) OR group_index IS NOT NULL OR sequence IS NOT NULL"
)


def upgrade() -> None:
    connection = op.get_bind()
    op.drop_index("ix_sessions_participant_id_status_position", "sessions")
    _make_parties(connection)
    _make_matches(connection)
    if connection.dialect.name == "postgresql":
        for name in ("parties", "matches"):
            op.execute(
                f"SELECT setval(pg_get_serial_sequence('{name}', 'id'), max(id)) FROM {name}"
            )


def _make_parties(connection: sa.Connection) -> None:
    parties = op.create_table(
        "parties",
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column("seed", sa.Text, nullable=False),
        sa.Column("group_index", sa.Integer),
        sa.Column("sequence", sa.Integer),
    )
    people = connection.execute(sa.text(f"SELECT * FROM participants WHERE {_IN_A_PARTY}"))
    rows = [
        {
            "id": each.id,
            "seed": f"{each.seed}/{_PREFIXES[each.kind]}{each.number:03}",
            "group_index": each.group_index,
            "sequence": each.sequence,
        }
        for each in people
    ]
    op.bulk_insert(parties, rows)
    op.add_column("participants", sa.Column("party_id", sa.Integer))
    op.execute("UPDATE participants SET party_id = id WHERE id IN (SELECT id FROM parties)")
    with op.batch_alter_table("participants") as table:
        table.create_foreign_key("fk_participants_party_id", "parties", ["party_id"], ["id"])
        table.create_index("ix_participants_party_id", ["party_id"])
        table.drop_column("group_index")
        table.drop_column("sequence")


def _make_matches(connection: sa.Connection) -> None:
    op.create_table(
        "matches",
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column("seed", sa.Integer, nullable=False),
        sa.Column("follows", sa.Integer),
        sqlite_autoincrement=True,
    )
    op.execute("INSERT INTO matches (id, seed, follows) SELECT id, seed, follows FROM attempts")
    op.add_column("attempts", sa.Column("match_id", sa.Integer))
    op.add_column("attempts", sa.Column("seat", sa.Integer))
    op.execute("UPDATE attempts SET match_id = id, seat = 1")
    # SQLite rebuilds the table, and would then give the ids of erased attempts out again.
    counter = sa.table("sqlite_sequence", sa.column("name"), sa.column("seq"))
    is_ours, is_sqlite = counter.c.name == "attempts", connection.dialect.name == "sqlite"
    last_id = is_sqlite and connection.scalar(sa.select(counter.c.seq).where(is_ours))
    with op.batch_alter_table("attempts", table_kwargs={"sqlite_autoincrement": True}) as table:
        table.alter_column("match_id", nullable=False)
        table.alter_column("seat", nullable=False)
        table.create_foreign_key("fk_attempts_match_id", "matches", ["match_id"], ["id"])
        table.create_unique_constraint("uq_attempts_match_id_seat", ["match_id", "seat"])
        table.drop_column("seed")
        table.drop_column("follows")
    if last_id:
        connection.execute(counter.delete().where(is_ours))
        connection.execute(counter.insert().values(name="attempts", seq=last_id))
