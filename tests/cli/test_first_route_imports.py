"""What `routing route` must not spend its time on."""

import subprocess
import sys

import pytest


@pytest.mark.slow
def test_the_notices_of_one_route_need_no_graphs_from_scipy():
    code = (
        "import sys, routing;"
        "routing.Router.sample().route('Unioninkatu 34', 'Fredrikinkatu 32').notices;"
        "print('scipy.sparse' in sys.modules)"
    )
    command = [sys.executable, "-c", code]
    subprocess.run(command, check=True, timeout=300)  # This fills the cache, which does need them.
    assert subprocess.check_output(command, text=True, timeout=300).strip() == "False"
