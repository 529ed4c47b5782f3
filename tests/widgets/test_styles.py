"""Style sheets hold for the whole page, so a view's own must stay inside that view."""

import re

import pytest

from grudgelab.widgets.markup import ASSETS, asset

SHARED = {"report.css", "explorer.css"}
ROOTS = {
    "browsing.css": "browser|session",
    "hook_preview.css": "hook",
    "lab.css": "lab|setup",
    "shrink.css": "shrink|shrink-page",
}
"""The classes of a view's outermost elements, where they differ from its sheet's name."""


def selectors(css):
    css = re.sub(r"/\*.*?\*/|@keyframes[^\n]*", "", css, flags=re.S)
    for group in re.findall(r"(?:^|(?<=[{}]))\s*([^@{}]+)\{", css):
        yield from map(str.strip, re.split(r",(?![^()]*\))", group))


@pytest.mark.parametrize("sheet", sorted({path.name for path in ASSETS.glob("*.css")} - SHARED))
def test_every_selector_names_its_own_view(sheet):
    root = rf"\.gl-({ROOTS.get(sheet, sheet.removesuffix('.css'))})(?![\w-])"
    found = list(selectors(asset(sheet)))
    assert found
    assert [selector for selector in found if not re.search(root, selector)] == []


def test_the_trend_is_drawn_alike_after_the_other_views_have_loaded(tab):
    expect = pytest.importorskip("playwright.sync_api").expect
    tab.create("import grudgelab as gl\ngl.demo_lab()")
    tab.run_all()
    page, tabs = tab.page, tab.page.locator(".gl-lab-tabs")
    styles = """all => all.map(el => {
        const style = getComputedStyle(el);
        return Object.fromEntries([...style].map(name => [name, style.getPropertyValue(name)]));
    })"""

    def drawn():
        tabs.get_by_role("button", name="Trends").click()
        expect(page.locator(".gl-timeline")).to_be_visible()
        return page.locator(".gl-trends :is(.gl-level, .gl-caption)").evaluate_all(styles)

    before = drawn()
    tabs.get_by_role("button", name="Scars").click()
    page.get_by_role("button", name="Show the shrink").click()
    expect(page.locator(".gl-shrink")).to_be_visible()
    tabs.get_by_role("button", name="Ablation").click()
    page.get_by_role("button", name="Run the ablation").click()
    expect(page.locator(".gl-forest")).to_be_visible()
    assert before
    assert drawn() == before
