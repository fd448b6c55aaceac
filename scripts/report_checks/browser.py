"""Drives the report's pages in headless Chromium."""

import shutil
from pathlib import Path

from playwright.sync_api import Page, expect, sync_playwright

from .sweeps import LABELS

# Texts of a figure that touch each other or leave it. Turned texts have no true box to compare.
COLLISIONS = """() => [...document.querySelectorAll("svg")].flatMap((svg) => {
  const frame = svg.getBoundingClientRect();
  const texts = [...svg.querySelectorAll("text")].map((text) => [text, text.getBoundingClientRect()])
    .filter(([text, box]) => box.width && text.textContent.trim());
  const outside = texts.filter(([, b]) => b.left < frame.left || b.right > frame.right || b.top < frame.top || b.bottom > frame.bottom);
  const level = texts.filter(([text]) => !text.getAttribute("transform")?.includes("-45"));
  const touch = (a, b) => a.left + 1 < b.right && b.left + 1 < a.right && a.top + 2 < b.bottom && b.top + 2 < a.bottom;
  const touching = level.filter(([, a], index) => level.slice(0, index).some(([, b]) => touch(a, b)));
  return [...outside, ...touching].map(([text]) => `${svg.parentNode.id}: ${text.textContent}`);
})"""


def check_hover_and_hiding(page: Page) -> None:
    cell = page.locator("#errors td[data-method='1']").first
    cell.hover()
    expect(page.locator("#tip")).to_contain_text(cell.locator("small").inner_text())
    marks = page.locator("#figure-error-by-train_size [data-method='0'] [data-tip]")
    marks.first.scroll_into_view_if_needed()
    page.wait_for_timeout(100)
    marks.first.hover(force=True)
    expect(page.locator("#tip")).to_contain_text("median mean_distance (m)")
    page.get_by_label("prior", exact=True).uncheck()
    expect(page.locator("[data-method='0']:visible")).to_have_count(0)
    expect(cell).to_be_visible()
    page.get_by_label("prior", exact=True).check()
    expect(marks.first).to_be_visible()


def check_player(page: Page) -> None:
    frames = page.locator("#player [data-step]:visible")
    page.get_by_label("Setting").select_option(index=1)
    last = frames.all_text_contents()
    page.get_by_label("Training step").fill("0")
    expect(frames).to_have_count(2)
    assert frames.all_text_contents() != last and all("test accuracy" in text for text in last)
    page.get_by_role("button", name="Play").click()
    expect(page.locator("output")).to_have_text("step 200", timeout=30_000)
    assert frames.all_text_contents() == last


def check_labels(page: Page) -> None:
    assert page.locator("nav label").all_text_contents() == [*LABELS, "wild"]
    expect(page.locator("script")).to_have_count(1)
    expect(page.locator(".gaps")).to_contain_text("(wild) diverged")


def check(results: Path) -> None:
    checks = {"quick": check_hover_and_hiding, "projectile": check_player, "labels": check_labels}
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        faults: list[str] = []
        page.on("console", lambda message: faults.append(message.text))
        page.on("pageerror", lambda error: faults.append(error.message))
        page.on(
            "request",
            lambda it: None if it.is_navigation_request() or it.url[:5] == "data:" else faults.append(it.url),
        )
        for folder in sorted(results.iterdir()):
            page.goto((folder / "report.html").as_uri())
            page.evaluate("document.fonts.ready.then(() => null)")
            faults += page.evaluate(COLLISIONS)
            if folder.name in checks:
                checks[folder.name](page)
        assert not faults, faults
    print("the pages work in Chromium, with no errors, requests or colliding texts")
