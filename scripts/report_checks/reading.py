"""What a reader does with a page. Each check gets the page and the results folder that it came from."""

import itertools
import math
import re
from collections.abc import Callable
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
from playwright.sync_api import Locator, Page, expect

from .formats import pdf_text
from .numbers import query, read_csv
from .sweeps import HULLS, LABELS, NAMES


def width(page: Page) -> int:
    assert page.viewport_size
    return page.viewport_size["width"]


def point_at(page: Page, mark: Locator) -> None:
    """A mouse hovers, and a finger taps a little beside the mark."""
    mark.evaluate(
        "(it) => new Promise((done) => { it.scrollIntoView({ block: 'center' }); setTimeout(done, 100); })"
    )
    box = mark.bounding_box()
    assert box
    x, y = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
    if width(page) < 640:
        page.touchscreen.tap(x + 1, y)
    else:
        page.mouse.move(x, y)


def check_first_screen(page: Page, folder: Path) -> None:
    """It has the terminal's answer, and every link of the contents leads somewhere."""
    terminal = (folder.parents[1] / "terminal.txt").read_text()
    for line in page.locator("h1, #lead li").all():
        expect(line).to_be_in_viewport()
        assert line.text_content() in [text.strip() for text in terminal.splitlines()]
    assert page.locator("main section").evaluate_all("(all) => all.map((it) => it.id)")[:4] == [
        "use",
        "physics",
        "rows",
        "trust",
    ]
    assert page.locator("nav a").evaluate_all(
        "(all) => all.every((it) => document.getElementById(it.hash.slice(1)))"
    )


def check_margins(page: Page, folder: Path) -> None:
    errors = {
        it["method"]: float(it["value"])
        for it in read_csv(folder / "tables/errors.csv")
        if it["train_size"] == "48"
    }
    expect(page.locator("h1")).to_contain_text(f"Use “{NAMES['auto']}”")
    for words, other in [("Against the physics alone", "calibrated"), ("Against no physics", "no physics")]:
        margin = math.floor(100 * (1 - errors["auto"] / errors[other]))
        expect(page.locator("#lead li", has_text=words)).to_contain_text(f"is {margin}% lower. The gap ")


def check_downloads(page: Page, folder: Path) -> None:
    def saved(part: str, kind: str) -> tuple[str, bytes]:
        with page.expect_download() as download:
            page.locator(part).get_by_role("link", name=kind).first.click()
        return download.value.suggested_filename, download.value.path().read_bytes()

    for kind in ["CSV", "LaTeX", "Markdown"]:
        name, content = saved("#errors", kind)
        assert content == (folder / "tables" / name).read_bytes()
    for part, path in [(".wide", "figures"), (".narrow", "figures/one-column")]:
        name, content = saved(f"#figure-error-by-train_size {part}", "PDF")
        assert content == (folder / path / name).read_bytes()
    svg = saved("#figure-error-by-train_size", "SVG")[1]
    assert NAMES["train_size"] in {text.text for text in ElementTree.fromstring(svg).findall(".//{*}text")}
    assert b"@font-face" in svg
    png = saved("#figure-error-by-train_size", "PNG")[1]
    assert png.startswith(b"\x89PNG") and int.from_bytes(png[16:20]) > 900 and len(png) > 20_000


def check_hiding(page: Page, _: Path) -> None:
    """Whatever still names the method, or draws in its colour, says that it does."""
    showing = """(name) => [...document.querySelectorAll("main figure, main details")].filter((part) =>
      !part.querySelector(".unfiltered")?.checkVisibility() && [...part.querySelectorAll("text, th, td, [data-tip]")].some((it) =>
        it.getClientRects().length && !it.closest(".off") && (it.dataset.tip ?? it.textContent).includes(name))).map((it) => it.id)"""
    page.evaluate("document.querySelectorAll('details').forEach((it) => (it.open = true))")
    box = page.get_by_label("physics_nas", exact=True)
    assert len(page.evaluate(showing, "physics_nas")) > 10
    box.uncheck()
    assert not (left := page.evaluate(showing, "physics_nas")), left
    expect(page.locator("[data-method='3']:visible")).to_have_count(0)
    expect(page.locator("#figure-winners .unfiltered")).to_be_visible()
    expect(page.locator("#errors td[data-method='1']").first).to_be_visible()
    box.check()
    expect(page.locator(".unfiltered:visible")).to_have_count(0)


def check_values(page: Page, _: Path) -> None:
    """The first method's points lie under the bands of those that are drawn later."""
    marks = [
        page.locator("#errors td[data-method='1']").first,
        page.locator("#figure-error-by-train_size [data-method='0'] [data-tip]:visible").first,
        page.locator("#figure-learning-curves [data-method='1'] [data-tip]:visible").nth(2),
    ]
    for mark in marks:
        point_at(page, mark)
        expect(page.locator("#tip")).to_have_text(mark.get_attribute("data-tip") or "")
        expect(page.locator("#tip")).to_be_in_viewport(ratio=1)


def check_keyboard(page: Page, _: Path) -> None:
    for part in ["#errors", "#figure-error-by-train_size"]:
        group = page.locator(f"{part} .values:visible").first
        tips = group.locator("[data-tip]").evaluate_all("(all) => all.map((it) => it.dataset.tip)")
        group.focus()
        for key, tip in [("Shift+Tab", None), ("Tab", tips[0]), ("ArrowRight", tips[1]), ("End", tips[-1])]:
            page.keyboard.press(key)
            if tip:
                expect(page.locator("#tip:visible")).to_have_text(tip)
        page.keyboard.press("Escape")
        expect(page.locator("#tip")).to_be_hidden()
    page.get_by_label("prior", exact=True).press("Space")
    expect(page.locator("#errors tr[data-method='0']")).to_be_hidden()
    page.keyboard.press("Space")


def check_collapse_counts(page: Page, folder: Path) -> None:
    sql = "SELECT sum(collapsed::INT) AS k, count(*) AS n FROM trials WHERE retrain = 0 AND collapsed IS NOT NULL GROUP BY grid_index"
    counts = query(folder, sql)
    shown = page.locator("#collapsed tbody td").all_text_contents()
    assert sorted(shown) == sorted(f"{it['k']} of {it['n']} searches" for it in counts)
    titles = " ".join(page.locator("#figure-architectures text:visible").all_text_contents())
    for it in counts:
        assert not it["k"] or f"{it['k']} of {it['n']} searches collapsed;" in titles
        assert (
            it["k"] == it["n"] or f"{it['n'] - it['k']} of {it['n']} searches kept a hidden node;" in titles
        )


def check_print(page: Page, folder: Path) -> None:
    folded = page.locator("details:not([open])")
    count, cells = folded.count(), folded.locator("tbody td").all_text_contents()
    assert count and cells
    page.pdf(path=folder.parents[1] / "printed.pdf")
    printed = pdf_text(folder.parents[1] / "printed.pdf")
    assert not (lost := [cell for cell in cells if "".join(cell.split()) not in printed]), lost
    expect(folded).to_have_count(count)


def cielab(colour: str) -> list[float]:
    rgb = np.array([int(part) for part in re.findall(r"\d+", colour)]) / 255
    linear = np.where(rgb <= 0.04045, rgb / 12.92, ((rgb + 0.055) / 1.055) ** 2.4)
    to_xyz = np.array([[0.4124, 0.3576, 0.1805], [0.2126, 0.7152, 0.0722], [0.0193, 0.1192, 0.9505]])
    xyz = to_xyz @ linear / to_xyz.sum(axis=1)
    x, y, z = np.where(xyz > 0.008856, np.cbrt(xyz), 7.787 * xyz + 16 / 116)
    return [116 * y - 16, 500 * (x - y), 200 * (y - z)]


def check_colours(page: Page, _: Path) -> None:
    colours = page.locator("#methods input").evaluate_all("(all) => all.map((it) => it.style.accentColor)")
    assert min(math.dist(*pair) for pair in itertools.combinations(map(cielab, colours), 2)) > 25


def check_whole_names(page: Page, _: Path) -> None:
    for figure, names in [("seeds", NAMES["auto"]), ("correction", HULLS[0]), ("correction", "Speed (m/s)")]:
        texts = page.locator(f"#figure-{figure} text:visible").all_text_contents()
        assert names in " ".join(texts), (figure, texts)


def check_player(page: Page, _: Path) -> None:
    frames, step = page.locator("#player [data-step]:visible"), page.locator("output")
    page.get_by_label("Training step").fill("3")
    chosen = step.inner_text()
    page.get_by_label("Setting", exact=True).select_option(index=1)
    assert step.inner_text() == chosen != "step 200"
    expect(frames).to_have_count(2)
    early = frames.all_text_contents()
    page.get_by_role("button", name="Play").click()
    expect(step).to_have_text("step 200", timeout=30_000)
    assert frames.all_text_contents() != early and all("test accuracy" in text for text in early)


def check_labels(page: Page, _: Path) -> None:
    assert page.locator("#methods label").all_text_contents() == [*LABELS, "wild"]
    expect(page.locator("script")).to_have_count(1)
    expect(page.locator("header .gaps")).to_contain_text("(wild) diverged")


CHECKS: dict[str, list[Callable[[Page, Path], None]]] = {
    "hulls": [check_margins, check_downloads, check_whole_names, check_colours, check_print],
    "labels": [check_labels, check_colours],
    "projectile": [check_player],
    "quick": [check_values, check_keyboard, check_hiding, check_collapse_counts],
}
