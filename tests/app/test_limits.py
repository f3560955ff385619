"""How much one session may hold."""

import pytest
import requests

from drillkit.app._web import _api
from tests.support.classes import school_on
from tests.support.play import rounds


@pytest.mark.parametrize("limit", ["EVENTS", "BATCHES", "ATTEMPTS", "BYTES"])
def test_a_full_session_takes_a_resend_and_keeps_its_grade(tmp_path, monkeypatch, limit):
    monkeypatch.setattr(_api, f"MAX_SESSION_{limit}", 1)
    with school_on(tmp_path / "play.db") as school:
        headers = {"Authorization": f"Bearer {school.play('ann', 1, close=False).token}"}

        def post(path, **body):
            url = f"{school.url}/v1/session/{path}"
            return requests.post(url, json=body, headers=headers, timeout=60).json()

        events = [event.to_dict() for event in rounds(1)]
        assert post("events", batch=2, events=events)["error"]["code"] == "session_full"
        assert post("events", batch=1, events=events)["batch"] == 1
        assert post("close")["grade"]["score"] == 1
