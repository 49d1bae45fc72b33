import csv
import io
import re
import shutil
import subprocess
from dataclasses import replace
from pathlib import Path

import pytest

from rag.errors import InputError
from rag.library.export import FORMATS, citation_keys, export, latex_escape
from rag.paper import Paper
from tests.readers.samples import ABSTRACT, AUTHORS, OTHER_ABSTRACT, TITLE, papers_in

FULL = Paper(
    id="a1",
    title=TITLE,
    abstract=ABSTRACT,
    authors=AUTHORS,
    venue="NeurIPS",
    year=2021,
    url="https://example.org/a_b?c=1%202#d",
    doi="10.1234/tide_1",
    arxiv_id="2103.00001",
)
UNTITLED = Paper(id="b2", title="Counting gulls", abstract=OTHER_ABSTRACT, title_derived=True)
AWKWARD = Paper(
    id="c3",
    title="=R&D: 100% of #1 a_b } for $5, $x^2$, 潮汐 and Gödel",
    abstract='-1 is "low", {unclosed; see @misc{x, or me@example.org. ER - 深度',
    authors=("Zoë Ångström", "Wałęsa Nguyễn", "张三", "Sea and Air Group", "Al Author Jr."),
    venue="Sea & Air",
    year=1999,
)
PAPERS = [FULL, UNTITLED, AWKWARD]


@pytest.mark.parametrize("format", FORMATS)
def test_an_export_reads_back(format):
    expected = PAPERS if format == "jsonl" else [replace(paper, id="") for paper in PAPERS]
    assert papers_in(export(PAPERS, format)) == expected


def test_a_key_depends_on_its_own_paper_alone():
    twin = replace(FULL, id="a2")
    keys = citation_keys([twin, FULL, AWKWARD])
    assert keys["a1"] == citation_keys([FULL])["a1"] == "author2021forecasting-f55ff1"
    assert len(set(keys.values())) == 3
    assert f"@inproceedings{{{keys['a1']}," in export([FULL], "bibtex")


@pytest.mark.parametrize("start", ["=", "+", "-", "@", "\t", " ="])
def test_no_csv_cell_runs_as_a_formula(start):
    text = f"{start}SUM(A1)"
    paper = Paper(id=text, title=text, abstract=text, authors=(text,), venue=text, url=text)
    _, row = csv.reader(io.StringIO(export([paper], "csv")))
    assert {cell for cell in row if "SUM" in cell} == {f"'{text}"}


def test_only_harmless_formulas_stay_formulas():
    assert latex_escape(r"$\frac{a}{b^2} \leq \alpha$") == r"$\frac{a}{b^2} \leq \alpha$"
    assert latex_escape(r"$\input{notes}$ $\mathbb{R}$") == "inputnotes R"
    assert latex_escape(r"\input") == r"{\textbackslash}input"


def test_an_unknown_format_is_refused():
    with pytest.raises(InputError, match="bibtex, ris, csv, jsonl"):
        export(PAPERS, "docx")


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="LaTeX is not installed")
def test_bibtex_compiles_without_packages():
    titles = [
        r"$a^b^c$ $\frac$ $\mine{x}$ $x_{$ \end",
        "αβ ≤ ∞ 🌊 ~^<|> Привет ą",
        r"$\Phi_1$",
        "#1",
    ]
    odd = [replace(FULL, id=title, title=title) for title in titles]
    Path("papers.bib").write_text(export(PAPERS + odd, "bibtex"), encoding="utf-8")
    Path("main.tex").write_text(
        r"\documentclass{article}\begin{document}\nocite{*}"
        r"\bibliographystyle{plain}\bibliography{papers}\end{document}"
    )
    latex = ["pdflatex", "-halt-on-error", "-interaction=nonstopmode", "-draftmode", "main"]
    for command in (latex, ["bibtex", "main"], latex):
        run = subprocess.run(command, capture_output=True, text=True, errors="replace")
        assert run.returncode == 0, run.stdout
    printed = re.findall(r"\\bibitem\{(.*)\}", Path("main.bbl").read_text(encoding="utf-8"))
    assert sorted(printed) == sorted(citation_keys(PAPERS + odd).values())
