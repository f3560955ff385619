"""However play is packed and split into batches, the server takes it in the order of play."""

import json
from pathlib import Path

from hypothesis import given
from hypothesis import strategies as st

from drillkit.clients._job import MAX_SIZE, Job
from drillkit.clients._pump import Item, Pump

SAID = st.tuples(st.booleans(), st.sampled_from([0, 10, MAX_SIZE // 3]))


def pieces(job):
    return [job] if job.count < 2 else [piece for half in job.halves() for piece in pieces(half)]


def taken(jobs):
    bodies = [json.loads(job.body()) for job in jobs]
    return [each["n"] for body in bodies for each in body["events"] + body["responses"]]


@given(st.lists(st.tuples(st.lists(SAID, max_size=8), st.booleans()), max_size=6))
def test_packing_and_splitting_keep_the_order(saves):
    pump, stored, count = Pump("http://127.0.0.1", "token", Path("unused")), {}, 0
    for said, room in saves:
        pump._store.put = lambda name, record, room=room: room and not stored.update({name: record})
        for is_event, size in said:
            text = json.dumps({"n": count, "text": "x" * size})
            pump.inbox.append(Item(float(count) if is_event else None, text))
            count += 1
        pump._save(True)
    jobs = list(pump._own.jobs)
    split = [piece for job in jobs for piece in pieces(job)]
    assert taken(jobs) == taken(split) == list(range(count))
    assert [job.id for job in split] == sorted({job.id for job in split})
    assert all(job.size < MAX_SIZE + 1000 for job in jobs)
    # What another client would read is a beginning of what this one sends.
    names = sorted(name for name in stored if name.startswith("job-"))
    read = [Job.from_record(name.removeprefix("job-"), stored[name]).body() for name in names]
    assert read == [job.body() for job in jobs[: len(read)]]
