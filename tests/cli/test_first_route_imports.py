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


def modules_after(code):
    """The modules that a new process has imported after `code`, once the cache is filled."""
    command = [sys.executable, "-c", f"import sys, routing; {code}; print(*sys.modules)"]
    subprocess.run(command, check=True, timeout=300, stdout=subprocess.DEVNULL)
    return set(subprocess.check_output(command, text=True, timeout=300).split())


def services_in(modules):
    """The names of the folders under `services/` that these modules belong to."""
    parts = [module.split(".") for module in modules if module.startswith("routing.services.")]
    return {name for _, _, name, *inner in parts if inner and inner != ["arguments"]}


@pytest.mark.slow
def test_a_plain_route_imports_no_other_service():
    modules = modules_after("routing.Router.sample().route((60.1699, 24.9514), (60.1654, 24.9356))")
    assert services_in(modules) == {"route"}
    unrelated = {"routing.maps", "routing.trips.many_to_many", "routing.io.tables.columns"}
    assert not modules & {*unrelated, "routing.geocode.geocoder", "pandas", "shapely"}


@pytest.mark.slow
def test_preparing_a_hierarchy_imports_no_query():
    modules = modules_after("routing.Router.sample().prepare('ch')")
    assert not services_in(modules)
    assert not modules & {"routing.guidance", "routing.trips"}


@pytest.mark.slow
def test_the_notices_of_an_isochrone_need_no_tree_from_scipy():
    modules = modules_after("routing.Router.sample().isochrone((60.1699, 24.9514), 5).notices")
    assert "scipy.spatial" not in modules
