"""Add the LTI tool's keys, platforms and records."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.create_table(
        "lms_lti_keys",
        sa.Column("kid", sa.Text, primary_key=True),
        sa.Column("starts", sa.Double, nullable=False),
        sa.Column("pem", sa.Text, nullable=False),
    )
    op.create_table(
        "lms_lti_platforms",
        sa.Column("issuer", sa.Text, primary_key=True),
        sa.Column("client_id", sa.Text, primary_key=True),
        sa.Column("auth_url", sa.Text, nullable=False),
        sa.Column("token_url", sa.Text, nullable=False),
        sa.Column("jwks_url", sa.Text, nullable=False),
        sa.Column("deployments", sa.JSON, nullable=False),
        sa.Column("audience", sa.Text),
        sa.Column("origins", sa.JSON, nullable=False),
    )
    op.create_table(
        "lms_lti_invitations",
        sa.Column("digest", sa.Text, primary_key=True),
        sa.Column("expires", sa.Double, nullable=False),
    )
    op.create_table(
        "lms_lti_nonces",
        sa.Column("nonce", sa.Text, primary_key=True),
        sa.Column("expires", sa.Double, nullable=False),
    )
    op.create_index("lms_lti_nonces_expires", "lms_lti_nonces", ["expires"])
    op.create_table(
        "lms_lti_cells",
        sa.Column("subject", sa.Text, primary_key=True),
        sa.Column("issuer", sa.Text, nullable=False),
        sa.Column("learner", sa.Text, nullable=False),
        sa.Column("scores", sa.JSON, nullable=False),
        sa.Column("message", sa.Text),
        sa.Column("stamp", sa.Double, nullable=False),
        sa.Column("posted", sa.Double, nullable=False),
    )
