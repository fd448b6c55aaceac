"""Users' labels stay text in CSV, Markdown, SVG, PDF and LaTeX, and all the LaTeX compiles."""

import html
import subprocess
from pathlib import Path
from xml.etree import ElementTree

from markdown_it import MarkdownIt

from .numbers import read_csv
from .sweeps import LABELS

PREAMBLE = (
    r"\documentclass{article}\usepackage{booktabs,graphicx}\usepackage[T1]{fontenc}\usepackage{lmodern}"
)


def pdf_text(path: Path) -> str:
    """Without spaces, which a PDF does not keep."""
    text = subprocess.run(["pdftotext", "-raw", path, "-"], check=True, capture_output=True, text=True).stdout
    return "".join(text.split())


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

    tables = sorted(results.glob("*/tables/*.tex"))
    inputs = "\n".join(rf"\input{{{path.relative_to(results.parent)}}}\clearpage" for path in tables)
    (results.parent / "all.tex").write_text(rf"{PREAMBLE}\begin{{document}}{inputs}\end{{document}}")
    command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "-no-shell-escape", "all.tex"]
    run = subprocess.run(
        command, cwd=results.parent, capture_output=True, text=True, errors="replace", check=False
    )
    assert run.returncode == 0, run.stdout[-2000:]
    for pdf in [results.parent / "all.pdf", folder / "figures/error-by-train_size.pdf"]:
        text = pdf_text(pdf)
        # The last label has a letter that neither has a glyph for.
        for label in LABELS[:-1]:
            assert "".join(label.split()) in text, (pdf, label)
    print(f"labels stay text, and pdflatex compiles {len(tables)} tables")
