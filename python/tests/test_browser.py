"""Reports and the player, in a real browser. Without Chromium on the PATH they are skipped."""

import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

import floe

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
pytestmark = pytest.mark.skipif(CHROMIUM is None, reason="there is no Chromium")
PHONE, DESK = {"width": 375, "height": 700}, {"width": 1280, "height": 800}


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM)


@pytest.fixture
def visit(browser):
    """Opens a file, which must ask for nothing else and raise no error."""
    faults, page = [], browser.new_page()
    page.on("pageerror", lambda error: faults.append(error))
    page.on("request", lambda request: request.is_navigation_request() or faults.append(request.url))

    def visit(path, size):
        page.set_viewport_size(size)
        page.goto(path.as_uri())
        return page

    yield visit
    page.close()
    assert not faults


def is_no_wider_than_the_screen(page):
    return page.evaluate("document.documentElement.scrollWidth <= innerWidth")


RATES = {"fish_spawn_rate": (5, 25), "sight": (1, 8)}
STUDIES = {
    "sweep": lambda **it: floe.sweep("sea", vary={"fish_spawn_rate": [8, 14, 20], "whales": [1, 3]}, **it),
    "compare": lambda **it: floe.compare("sea", it["out"].with_name("few.toml"), **it),
    "sensitivity": lambda **it: floe.sensitivity("sea", vary=RATES, runs=400, **it),
    "calibrate": lambda **it: floe.calibrate("sea", vary=RATES, target={"mean_penguins": 30}, runs=600, **it),
    "tune": lambda **it: floe.tune("sea", vary={"fish_spawn_rate": (5, 25)}, goal="mean_penguins>=30", runs=400, **it),
}


@pytest.mark.parametrize("study", STUDIES)
def test_a_report_opens_with_its_finding_and_one_figure(study, visit, tmp_path):
    (tmp_path / "few.toml").write_text("model = 'sea'\nparams.whales = 1")
    done = STUDIES[study](out=tmp_path / "out", ticks=80)
    for size in (PHONE, DESK):
        page = visit(tmp_path / "out" / "report.html", size)
        assert page.locator(".lead").inner_text() in " ".join(repr(done).split())
        expect(page.locator("svg:visible")).to_have_count(1)
        expect(page.locator("svg:visible")).to_be_in_viewport()
        for fold in page.locator("summary").all():
            fold.click()
        assert is_no_wider_than_the_screen(page)
        assert page.evaluate("[...document.querySelectorAll('.wide')].every(it => it.scrollWidth <= it.clientWidth)")
        assert f"floe.{study}(" in page.locator("pre").first.inner_text()


class Mark(floe.Actor):
    coins: int

    @floe.look("<")
    def is_rich(self):
        return self.coins > 1


def world_in(shape, is_linked):
    class Town(floe.Model):
        if is_linked:
            knows = floe.Links()

        def shape(self):
            return shape

        def setup(self):
            self.scatter(Mark, 20)
            if is_linked:
                self.knows.connect_random(Mark, 30)

        def step(self):
            self.random_actor(Mark).coins += 1

        @floe.metric
        def coins(self):
            return self.total(Mark, "coins")

    return Town


@pytest.mark.parametrize(
    "world", [(floe.Grid(9, 9), False), (floe.Plane(9, 9), False), (None, True), (None, False)], ids=str
)
def test_the_player_plays_pauses_and_scrubs_in_every_space(world, visit, python, tmp_path):
    floe.run(world_in(*world), seed=1, ticks=40, record=tmp_path / "town.rec", compile=False)
    python("-m", "floe", "replay", "town.rec", "--html", "town.html")
    page = visit(tmp_path / "town.html", PHONE)
    expect(page.locator("#tick")).to_contain_text("tick 2")
    page.get_by_role("button", name="Pause").click()
    pictures = set()
    for tick in ("0", "40"):
        page.locator("#scrub").fill(tick)
        expect(page.locator("#tick")).to_have_text(f"tick {tick}, seed 1")
        expect(page.locator("#charts b")).to_have_text(tick)
        pictures.add(page.locator("#left canvas:visible").first.evaluate("canvas => canvas.toDataURL()"))
    assert len(pictures) == 2 and is_no_wider_than_the_screen(page)
    expect(page.locator("#legend b")).to_have_text(["M", "<"])
    expect(page.get_by_role("button")).to_have_text("Play")
