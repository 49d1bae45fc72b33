import textwrap
import zlib

import pytest

from rag.errors import InputError
from rag.readers import limits
from tests.readers.samples import ABSTRACT, OTHER_ABSTRACT, TITLE, papers_in, read_all


def pdf(*drawings):
    stream = zlib.compress("\n".join(drawings).encode("cp1252"))
    font = "<</Type/Font/Subtype/Type1/BaseFont/Helvetica/Encoding/WinAnsiEncoding>>"
    objects = [
        b"<</Type/Catalog/Pages 2 0 R>>",
        b"<</Type/Pages/Kids[3 0 R]/Count 1>>",
        b"<</Type/Page/Parent 2 0 R/MediaBox[0 0 612 792]/Contents 4 0 R"
        b"/Resources<</Font<</F %b>>>>>>" % font.encode(),
        b"<</Filter/FlateDecode/Length %d>>\nstream\n%b\nendstream" % (len(stream), stream),
    ]
    file, table = b"%PDF-1.4\n", b"xref\n0 5\n0000000000 65535 f \n"
    for number, body in enumerate(objects, 1):
        table += b"%010d 00000 n \n" % len(file)
        file += b"%d 0 obj\n%b\nendobj\n" % (number, body)
    return file + table + b"trailer\n<</Size 5/Root 1 0 R>>\nstartxref\n%d\n%%%%EOF" % len(file)


def text(words, x, y, size=10, width=50):
    lines = " ".join(f"({line}) '" for line in textwrap.wrap(words, width))
    return f"BT /F {size} Tf {size * 1.2} TL {x} {y} Td {lines} ET"


TOP = [text(TITLE, 200, 750, 17, width=25), text("Ann Author", 270, 690, 12)]
STAMP = "BT /F 20 Tf 0 1 -1 0 30 300 Tm (arXiv:2103.00001v2 [cs.LG] 1 Mar 2021) Tj ET"


def test_two_columns_with_an_arxiv_stamp():
    [paper] = papers_in(
        pdf(
            *TOP,
            STAMP,
            text("Abstract", 150, 650, 12),
            text(ABSTRACT, 60, 630),
            text("1 Introduction", 60, 555, 12),
            text(OTHER_ABSTRACT, 60, 535),
            text(OTHER_ABSTRACT, 320, 650),
        )
    )
    assert (paper.title, paper.abstract) == (TITLE, ABSTRACT)
    assert (paper.arxiv_id, paper.year) == ("2103.00001", 2021)


def test_a_run_in_heading_and_a_word_broken_at_the_line_end():
    broken = "Abstract—" + ABSTRACT.replace("and large", "and lar- ge")
    [paper] = papers_in(
        pdf(*TOP, text(broken, 60, 650, width=54), text("Index Terms—tides", 60, 588))
    )
    assert (paper.title, paper.abstract) == (TITLE, ABSTRACT)


def test_an_abstract_with_no_heading():
    abstract = f"{ABSTRACT} {OTHER_ABSTRACT}"
    [paper] = papers_in(pdf(*TOP, text(abstract, 90, 650, width=90), text(ABSTRACT, 60, 540)))
    assert (paper.title, paper.abstract) == (TITLE, abstract)


def test_a_pdf_without_an_abstract_or_without_text_says_so():
    with pytest.raises(InputError, match="no abstract was found"):
        read_all(pdf(*TOP))
    with pytest.raises(InputError, match="may be a scan"):
        read_all(pdf())


def test_a_stream_that_unpacks_past_the_limit_is_refused(monkeypatch):
    monkeypatch.setattr(limits, "FILE_BYTES", 10_000)
    with pytest.raises(InputError, match="the limit for one file"):
        read_all(pdf(" " * 20_000))
