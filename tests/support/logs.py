"""Writing small logs, and reading them back as plain values."""

import json

import openpyxl
import pytest

from drillkit import InputError, read_events


def write(path, content):
    """Write text or bytes as they are, and anything else as JSON."""
    if not isinstance(content, str | bytes):
        content = json.dumps(content)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def write_xlsx(path, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return path


def times(log):
    return {session: [event.time for event in events] for session, events in log.items()}


def typed(log):
    """Describe a log so that 1, 1.0 and True differ."""
    return [
        (session, [json.dumps(event.to_dict(), sort_keys=True) for event in events])
        for session, events in log.items()
    ]


def refusal(source, **options):
    with pytest.raises(InputError) as caught:
        read_events(source, **options)
    return caught.value
