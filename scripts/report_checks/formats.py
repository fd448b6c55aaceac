"""Users' labels stay text in every format, and the tables and figures go into a two-column paper."""

import html
import re
import subprocess
from pathlib import Path
from xml.etree import ElementTree

from markdown_it import MarkdownIt

from .numbers import query, read_csv
from .sweeps import LABELS

PREAMBLE = (
    r"\documentclass[twocolumn]{article}\usepackage{booktabs,graphicx}\usepackage[T1]{fontenc}"
    r"\usepackage{lmodern}"
)
# The figures that stand in the paper, each with the float and the width that it is made for.
FIGURES = [
    ("*/figures/one-column/*.pdf", "figure"),
    ("table/figures/*.pdf", "figure"),
    ("hulls/figures/*.pdf", "figure*"),
    ("labels/figures/*.pdf", "figure*"),
]
SMALLEST_POINTS = 7


def pdf_text(path: Path) -> str:
    """Without spaces, which a PDF does not keep."""
    text = subprocess.run(["pdftotext", "-raw", path, "-"], check=True, capture_output=True, text=True).stdout
    return "".join(text.split())


def smallest_text(path: Path) -> float:
    """In points, of all letters and digits. TeX builds some accents from small commas, which are no text."""
    # pdftohtml gives whole pixels, so the page is enlarged first.
    command = ["pdftohtml", "-xml", "-i", "-stdout", "-zoom", "3", str(path)]
    xml = subprocess.run(command, check=True, capture_output=True, text=True, errors="replace").stdout
    sizes = dict(re.findall(r'<fontspec id="(\d+)" size="(\d+)"', xml))
    texts = re.findall(r'font="(\d+)">(.*)</text>', xml)
    return min(int(sizes[font]) for font, text in texts if any(map(str.isalnum, text))) / 3


def check_paper(results: Path) -> Path:
    """Nothing sticks out of its column or page, and no text is too small."""
    root, tables = results.parent, sorted(results.glob("*/tables/*.tex"))
    parts = [rf"\input{{{path.relative_to(root)}}}" for path in tables]
    for pattern, kind in FIGURES:
        for path in sorted(results.glob(pattern)):
            figure = rf"\includegraphics{{{path.relative_to(root)}}}\caption{{Unscaled.}}"
            parts.append(rf"\begin{{{kind}}}\centering{figure}\end{{{kind}}}")
    body = "\n".join(part + r"\clearpage" * (index % 4 == 3) for index, part in enumerate(parts))
    (root / "paper.tex").write_text(rf"{PREAMBLE}\begin{{document}}{body}\end{{document}}")
    command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "-no-shell-escape", "paper.tex"]
    run = subprocess.run(command, cwd=root, capture_output=True, text=True, errors="replace", check=False)
    assert run.returncode == 0, run.stdout[-2000:]
    assert not (faults := re.findall(r"Overfull.*\n.*|Float too large.*", run.stdout)), faults
    smallest = smallest_text(root / "paper.pdf")
    assert smallest >= SMALLEST_POINTS, smallest
    figures = len(parts) - len(tables)
    print(
        f"a two-column paper holds {len(tables)} tables and {figures} figures, at {smallest:.1f} pt or more"
    )
    return root / "paper.pdf"


def check_choices(folder: Path, paper: Path) -> None:
    """Each choice is whole, in the CSV file and on paper."""
    recorded = {row["choice"] for row in query(folder, "SELECT choice FROM trials")}
    lines, printed = read_csv(folder / "tables/choices.csv"), pdf_text(paper)
    assert lines
    for choice in (line["text"].rpartition(" (")[0] for line in lines):
        assert choice in recorded and "".join(choice.split()) in printed, choice


def check(results: Path) -> None:
    folder = results / "labels"
    labels = {line["method"] for line in read_csv(folder / "tables/errors.csv")}
    assert labels == {*LABELS, "wild", "'=1+1"} - {"=1+1"}

    rendered = MarkdownIt("commonmark").enable("table").render((folder / "tables/errors.md").read_text())
    figures = {path.stem: ElementTree.parse(path) for path in folder.glob("figures/*.svg")}
    texts = {element.text for element in figures["error-by-train_size"].findall(".//{*}text")}
    for label in LABELS:
        assert f">{html.escape(label)}</td>" in rendered, label
        assert label in texts, label

    paper = check_paper(results)
    check_choices(results / "table", paper)
    for pdf in [paper, folder / "figures/error-by-train_size.pdf"]:
        text = pdf_text(pdf)
        # The last label has a letter that neither has a glyph for.
        for label in LABELS[:-1]:
            assert "".join(label.split()) in text, (pdf, label)
    print("labels stay text")
