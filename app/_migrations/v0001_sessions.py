"""Graded sessions, with their drills, journals and attempts."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None


def upgrade() -> None:
    key = sa.BigInteger().with_variant(sa.Integer(), "sqlite")
    op.create_table(
        "app_drills",
        sa.Column("digest", sa.Text, primary_key=True),
        sa.Column("text", sa.Text, nullable=False),
    )
    op.create_table(
        "app_sessions",
        sa.Column("id", key, primary_key=True),
        sa.Column("drill", sa.Text, nullable=False),
        sa.Column("issuer", sa.Text, nullable=False),
        sa.Column("name", sa.Text, nullable=False),
        sa.Column("learner", sa.Text, nullable=False),
        sa.Column("version", sa.Text, sa.ForeignKey("app_drills.digest"), nullable=False),
        sa.Column("pass_mark", sa.Double),
        sa.Column("source", sa.Text),
        sa.Column("started", sa.Double, nullable=False),
        sa.Column("entries", sa.Integer, nullable=False),
        sa.Column("grade", sa.Text),
        sa.UniqueConstraint("drill", "issuer", "name", name="app_sessions_name"),
        sqlite_autoincrement=True,
    )
    op.create_index("app_sessions_learner", "app_sessions", ["issuer", "learner", "drill"])
    op.create_table(
        "app_entries",
        _session(key),
        sa.Column("number", sa.Integer, primary_key=True),
        sa.Column("content", sa.Text, nullable=False),
    )
    op.create_table(
        "app_attempts",
        _session(key),
        sa.Column("number", sa.Integer, primary_key=True),
        sa.Column("played", sa.Double, nullable=False),
        sa.Column("summary", sa.Text, nullable=False),
        sa.Column("verdicts", sa.Text, nullable=False),
    )


def _session(key: sa.BigInteger) -> sa.Column[int]:
    owner = sa.ForeignKey("app_sessions.id", ondelete="CASCADE")
    return sa.Column("session", key, owner, primary_key=True)
