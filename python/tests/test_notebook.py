"""In a real kernel."""

import pytest
from jupyter_client.manager import start_new_kernel

MODEL = """
import floe

class Walker(floe.Actor):
    glyph = "w"

class Walk(floe.Model):
    def shape(self):
        return floe.Grid(6, 6)

    def setup(self):
        self.scatter(Walker, 3)

    def step(self):
        for walker in self.each(Walker):
            walker.walk()

    @floe.metric
    def walkers(self):
        return sum(1 for _ in self.actors(Walker))
"""


@pytest.fixture(scope="module")
def cell():
    manager, client = start_new_kernel()

    def run(code):
        outputs = []
        reply = client.execute_interactive(code, output_hook=outputs.append, timeout=120)["content"]
        assert reply["status"] == "ok", reply["evalue"]
        return next((it["content"]["data"] for it in outputs if it["msg_type"] == "execute_result"), None)

    yield run
    client.stop_channels()
    manager.shutdown_kernel(now=True)


def test_results_show_themselves(cell):
    cell(MODEL)
    assert "data:image/gif" in cell("floe.Simulation(Walk)")["text/html"]
    assert "data:image/svg" in cell("floe.run(Walk, ticks=5)")["text/html"]
    assert "data:image/gif" in cell("floe.run(Walk, ticks=5).animation()")["text/html"]
    assert "<td>walkers</td>" in cell("floe.sweep(Walk, ticks=5, runs=2)")["text/html"]


def test_a_class_can_be_defined_again(cell):
    for count in ("3", "5"):
        cell(MODEL.replace("Walker, 3", f"Walker, {count}"))
        assert cell("floe.run(Walk, ticks=1).final['walkers']")["text/plain"] == count
