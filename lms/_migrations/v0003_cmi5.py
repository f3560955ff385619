"""Create the tables of cmi5."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    op.create_table(
        "lms_cmi5_registrations",
        sa.Column("id", sa.Text, primary_key=True),
        sa.Column("issuer", sa.Text, nullable=False),
        sa.Column("learner", sa.Text, nullable=False),
        sa.Column("outcome", sa.Text),
        sa.Column("owed", sa.Boolean, nullable=False),
        sa.Column("passed", sa.Boolean, nullable=False),
        sa.Column("completed", sa.Boolean, nullable=False),
    )
    op.create_table(
        "lms_cmi5_launches",
        sa.Column("id", sa.Text, primary_key=True),
        sa.Column("token", sa.Text),
        sa.Column("started", sa.Double, nullable=False),
        sa.Column("ended", sa.Boolean, nullable=False),
        sa.Column("registration", sa.Text),
        sa.Column("issuer", sa.Text),
        sa.Column("learner", sa.Text),
        sa.Column("session", sa.Text),
        sa.Column("terms", sa.Text),
    )
    op.create_index("lms_cmi5_launches_registration", "lms_cmi5_launches", ["registration"])
