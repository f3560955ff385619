import math

import numpy as np
import pytest

from drillkit import Event, InputError


def test_ids_become_text_and_empty_fields_are_absent():
    event = Event(np.float32(2), "hit", actor=7, target="", data={"value": 0, "weapon": None})
    assert event.to_dict() == {"time": 2.0, "type": "hit", "actor": "7", "data": {"value": 0}}
    assert Event.from_dict(event.to_dict()) == event


def test_an_event_keeps_its_own_copy_of_the_data():
    data = {"value": 1}
    event = Event(0, "hit", data=data)
    data["value"] = 2
    assert event.get("value") == 1


@pytest.mark.parametrize("time", [math.nan, math.inf, 10**400, "3", None, True])
def test_a_time_that_is_no_finite_number_is_refused(time):
    with pytest.raises(InputError, match="finite number of seconds"):
        Event(time, "hit")


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"time": 0, "type": ""}, "type must be text"),
        ({"time": 0, "type": "hit", "data": [1]}, "must be a mapping"),
        ({"time": 0, "kind": "hit"}, "has 'time' and 'type'"),
    ],
)
def test_bad_fields_are_named(fields, cause):
    with pytest.raises(InputError, match=cause):
        Event.from_dict(fields)
