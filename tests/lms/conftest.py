import pytest

from drillkit.lms import LRS, Outbox


@pytest.fixture
def outbox(tmp_path):
    with Outbox(tmp_path / "play.db") as opened:
        yield opened


@pytest.fixture
def any_outbox(any_db):
    with Outbox(any_db) as opened:
        yield opened


@pytest.fixture
def lrs(fake_lrs):
    return LRS(fake_lrs.url)
