"""Opens each report alone, as if it had been mailed, in headless Chromium at a desktop's and a phone's width."""

import shutil
from pathlib import Path

from playwright.sync_api import Page, sync_playwright

from . import reading

AXE = Path(__file__).parents[2] / "target/node/node_modules/axe-core/axe.min.js"
QUIET = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]
SCREENS = {"desktop": (1280, 800), "phone": (360, 740)}

# Texts of a figure that touch each other, leave it, or are too small to read.
ILLEGIBLE = """() => [...document.querySelectorAll("svg")].flatMap((svg) => {
  const frame = svg.getBoundingClientRect();
  const texts = [...svg.querySelectorAll("text")].map((text) => [text, text.getBoundingClientRect()])
    .filter(([text, box]) => box.width && text.textContent.trim());
  const outside = texts.filter(([, b]) => b.left < frame.left - 1 || b.right > frame.right + 1 || b.top < frame.top - 1 || b.bottom > frame.bottom + 1);
  const touch = (a, b) => a.left + 2 < b.right && b.left + 2 < a.right && a.top + 2 < b.bottom && b.top + 2 < a.bottom;
  const touching = texts.filter(([, a], index) => texts.slice(0, index).some(([, b]) => touch(a, b)));
  const small = texts.filter(([text]) => parseFloat(getComputedStyle(text).fontSize) * frame.width / svg.viewBox.baseVal.width < 10);
  return [...outside, ...touching, ...small].map(([text]) => `${svg.closest("[id]").id}: ${text.textContent}`);
})"""
# A drawing is one image to a screen reader, and axe is slow on its thousands of marks.
SERIOUS = """async () => (await axe.run({ exclude: ["svg > *"] }, { resultTypes: ["violations"], preload: false })).violations
  .filter((it) => ["serious", "critical"].includes(it.impact)).map((it) => `${it.id}: ${it.nodes[0].html.slice(0, 200)}`)"""


def faults_of(page: Page) -> list[str]:
    """What is wrong with any page, with all its tables unfolded."""
    page.evaluate("document.querySelectorAll('details').forEach((it) => (it.open = true))")
    page.evaluate(AXE.read_text())
    faults: list[str] = page.evaluate(ILLEGIBLE) + page.evaluate(SERIOUS)
    if page.evaluate("document.documentElement.scrollWidth") > reading.width(page):
        faults.append("the page is wider than the screen")
    return faults


def check(results: Path) -> None:
    faults: list[str] = []
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=QUIET)
        for screen, (width, height) in SCREENS.items():
            page = browser.new_page(viewport={"width": width, "height": height}, has_touch=screen == "phone")
            page.on("console", lambda message: faults.append(message.text))
            page.on("pageerror", lambda error: faults.append(error.message))
            page.on(
                "request",
                lambda it: (
                    None if it.is_navigation_request() or it.url[:5] == "data:" else faults.append(it.url)
                ),
            )
            for folder in sorted(results.iterdir()):
                mailed = shutil.copy(folder / "report.html", results.parent / f"{folder.name}.html")
                page.goto(Path(mailed).as_uri())
                page.evaluate("document.fonts.ready.then(() => null)")
                for one in [reading.check_first_screen, *reading.CHECKS.get(folder.name, [])]:
                    one(page, folder)
                faults.extend(f"{folder.name}, {screen}: {fault}" for fault in faults_of(page))
    assert not faults, faults
    print(
        "the pages work at both widths, with no errors, requests, illegible texts or serious finding of axe"
    )
