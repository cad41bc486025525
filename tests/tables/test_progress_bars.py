import io
import sys

from routing.support import progress as progress_module
from routing.support.progress import progress


class Terminal(io.StringIO):
    def isatty(self):
        return True


def bars():
    return [(task.description, task.completed) for task in progress_module._display.tasks]


def test_parts_of_a_job_move_its_one_bar(monkeypatch):
    monkeypatch.setattr(sys, "stderr", Terminal())
    with progress("Routing", 100) as advance_job:
        with progress("Building", None):
            assert bars() == [("Routing", 0), ("Building", 0)]
        with progress("Routing", 48) as advance_part:
            advance_part(48)
            assert bars() == [("Routing", 48)]
        advance_job(50)
        assert bars() == [("Routing", 50)]
    assert not progress_module._display.live.is_started
