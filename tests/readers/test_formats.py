import io
import json
from datetime import date

import pytest
from openpyxl import Workbook

from rag.errors import InputError
from rag.readers.people import authors_in
from rag.readers.publication import year_in
from tests.readers.samples import ABSTRACT, AUTHORS, TITLE, papers_in, read_all

T, A = TITLE, ABSTRACT
DOI = "10.1234/tide_1"
HALF, REST = A.split(" It cuts")
REST = "It cuts" + REST
IN_LATEX = A.replace("é", r"{\'e}").replace("%", r"\%")
INDEX = {word: [at for at, w in enumerate(A.split()) if w == word] for word in A.split()}
PEOPLE = [{"given": "Ann", "family": "Author"}, {"given": "Bo", "family": "van Writer"}]
NAMED = [{"name": name} for name in AUTHORS]

FILES = {
    "bibtex": f"""% notes\n@string{{sea = "Sea"}}\n@Article{{key,
        Title = {{Forecasting {{T}}ides with {{Small Models}}}}, journal = sea # " Letters",
        % note = {{left out}},
        author = "Author, Ann and
          van Writer, Bo and others", year = 2021, month = jan, doi = {{10.1234/tide\\_1}},
        abstract = {{{IN_LATEX}}}\n}}""",
    "ris": f"TY  - JOUR\nAB  - {HALF}\n{REST}\nT1  - {T}\nA1  - Author, Ann\nA1  - van Writer, Bo\n"
    f"JF  - Sea Letters\nY1  - 2021/03//\nDO  - https://doi.org/{DOI}\nER  -",
    "nbib": f"PMID- 1\nDP  - 2021 Mar\nTI  - {T}\nLID - S1 [pii]\nLID - {DOI} [doi]\n"
    f"AB  - {HALF}\n      {REST}\nFAU - Author, Ann\nAU  - Author A\nFAU - van Writer, Bo\n"
    "AU  - van Writer B\nJT  - Sea Letters\n",
    "web of science": "FN Export\nVR 1.0\nPT J\nAU Author, A\nAF Author, Ann\n   van Writer, Bo\n"
    f"TI {T}\nSO Sea Letters\nAB {HALF}\n   {REST}\nPY 2021\nDI {DOI}\nDA 2024-01-01\nER\n\nEF",
    "web of science, tabbed": "PT\tAF\tTI\tSO\tAB\tPY\tDI\n"
    f"J\tAuthor, Ann; van Writer, Bo\t{T}\tSea Letters\t{A}\t2021\t{DOI}\t\n",
    "endnote": f"%0 Journal Article\n%A Author, Ann\n%A van Writer, Bo\n%T {T}\n%J Sea Letters\n"
    f"%D 2021\n%R {DOI}\n%X {A}\n",
    "refworks": f"RT Journal Article\nSR 1\nA1 Ann Author;Bo van Writer\nT1 {T}\nJF Sea Letters\n"
    f"YR 2021\nDO {DOI}\nAB {A}\n",
    "csv": "Document Title,Authors,Publication Title,Publication Year,Abstract,DOI\n"
    f'{T},Ann Author; Bo van Writer,Sea Letters,2021.0,"{HALF}\n{REST}",{DOI}\n',
    "csv from a spreadsheet": "My papers, March;;;;;\n;;;;;\n"
    " TITLE ;AUTHOR(S);journal;Date;ABSTRACT;doi\n"
    f"\n{T};['Ann Author', 'Bo van Writer'];Sea Letters;3 Mar 21;{A};{DOI}\n;;;;;\n",
    "markdown table": "# Papers\n\n| Title | Authors | Venue | Year | Abstract | DOI |\n"
    f"|---|---|---|---|:--|---|\n"
    f"| {T} | Ann Author, Bo van Writer | Sea Letters | 2021 | {A} | {DOI} |",
    "csl": [
        {"title": T, "abstract": A, "author": PEOPLE, "container-title": "Sea Letters"}
        | {"issued": {"date-parts": [[2021, 3]]}, "DOI": DOI}
    ],
    "crossref": {
        "message": {
            "items": [
                {"title": [T], "abstract": f"<jats:p>{A}</jats:p>", "author": PEOPLE, "DOI": DOI}
                | {"container-title": ["Sea Letters"], "published": {"date-parts": [[2021]]}}
            ]
        }
    },
    "openalex": {
        "meta": {"count": 1},
        "results": [
            {"display_name": T, "abstract_inverted_index": INDEX, "publication_year": 2021}
            | {"authorships": [{"author": {"display_name": name}} for name in AUTHORS]}
            | {"primary_location": {"source": {"display_name": "Sea Letters"}}}
            | {"doi": f"https://doi.org/{DOI}"}
        ],
    },
    "semantic scholar": {
        "total": 1,
        "data": [
            {"title": T, "abstract": A, "authors": NAMED, "venue": "", "year": 2021}
            | {"journal": {"name": "Sea Letters"}, "externalIds": {"DOI": DOI}}
        ],
    },
    "pandas": {
        name: {"0": value}
        for name, value in {"title": T, "abstract": A, "authors": AUTHORS, "year": 2021}.items()
    }
    | {"venue": {"0": "Sea Letters"}, "doi": {"0": DOI}},
    "pubmed xml": '<?xml version="1.0"?><PubmedArticleSet><PubmedArticle><MedlineCitation>'
    "<DateRevised><Year>2024</Year></DateRevised><Article><Journal><PubDate><Year>2021</Year>"
    f"</PubDate><Title>Sea Letters</Title></Journal><ArticleTitle>{T}</ArticleTitle>"
    f'<ELocationID EIdType="doi">{DOI}</ELocationID><Abstract><AbstractText>{HALF}</AbstractText>'
    f"<AbstractText>{REST}</AbstractText></Abstract><AuthorList><Author><LastName>Author</LastName>"
    "<ForeName>Ann</ForeName></Author><Author><LastName>van Writer</LastName><ForeName>Bo"
    "</ForeName></Author></AuthorList></Article></MedlineCitation></PubmedArticle>"
    "</PubmedArticleSet>",
    "web page": f'<!DOCTYPE html><html><meta name="citation_title" content="{T}">'
    '<meta name="citation_author" content="Author, Ann"><meta name="citation_author" '
    'content="van Writer, Bo"><meta name="citation_date" content="2021/03/01">'
    f'<meta name="citation_journal_title" content="Sea Letters"><meta name="citation_doi" '
    f'content="{DOI}"><meta name="citation_abstract" content="{A}">',
    "scopus text": "Scopus\nEXPORT DATE: 1 May 2024\n\nAuthor A., van Writer B.\n"
    f"AUTHOR FULL NAMES: Author, Ann (1); van Writer, Bo (2)\n1; 2\n{T}\n"
    f"(2021) Sea Letters, 1 (2), pp. 3 - 4\nDOI: {DOI}\n\nABSTRACT: {A}\nSOURCE: Scopus\n",
    "endnote xml": '<?xml version="1.0"?><xml><records><record><contributors><authors><author>'
    "<style>Author, Ann</style></author><author>van Writer, Bo</author></authors></contributors>"
    f"<titles><title><style>{T}</style></title><secondary-title>Sea Letters</secondary-title>"
    f"</titles><dates><year>2021</year></dates><abstract>{A}</abstract>"
    f"<electronic-resource-num>{DOI}</electronic-resource-num></record></records></xml>",
    "labelled text": f"Title: {T}\nAuthors: Ann Author and Bo van Writer\nJournal: Sea Letters\n"
    f"Year: 2021\nDOI: {DOI}\nKeywords: sea\nAbstract: {A}\n",
}
FILES = {
    name: file if isinstance(file, str) else json.dumps(file, indent=1, ensure_ascii=False)
    for name, file in FILES.items()
}
SAVINGS = {
    "plain": str.encode,
    "notepad": lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
    "utf-16": lambda text: text.encode("utf-16"),
    "utf-16, no mark": lambda text: text.encode("utf-16-be"),
    "windows-1252": lambda text: text.encode("cp1252"),
    "mojibake": lambda text: text.encode().decode("cp1252").encode(),
}


@pytest.mark.parametrize("saving", SAVINGS)
@pytest.mark.parametrize("format", FILES)
def test_every_format_saved_any_way_gives_the_same_paper(format, saving):
    [paper] = papers_in(SAVINGS[saving](FILES[format]))
    assert (paper.title, paper.abstract, paper.authors) == (T, A, AUTHORS)
    assert (paper.venue, paper.year, paper.doi) == ("Sea Letters", 2021, DOI)
    assert (paper.id, paper.title_derived) == ("", False)


def test_openreview_notes_of_both_versions():
    content = {"title": T, "abstract": A, "authors": AUTHORS, "venue": "ICLR 2024 poster"}
    boxed = {name: {"value": value} for name, value in content.items()}
    for fields in (content, boxed):
        note = {"id": "abc123", "forum": "abc123", "cdate": 1695000000000, "content": fields}
        [paper] = papers_in(json.dumps({"notes": [note], "count": 1}))
        assert (paper.title, paper.abstract, paper.authors) == (T, A, AUTHORS)
        assert (paper.venue, paper.year) == ("ICLR", 2024)
        assert paper.url == "https://openreview.net/forum?id=abc123"


def test_arxiv_snapshot_and_feed():
    line = {"id": "2103.00001", "categories": "cs.LG", "title": T, "abstract": A}
    line |= {"authors_parsed": [["Author", "Ann", ""], ["van Writer", "Bo", ""]]}
    line |= {"versions": [{"created": "Mon, 1 Mar 2021 10:00:00 GMT"}], "update_date": "2023-01-01"}
    people = "".join(f"<author><name>{name}</name></author>" for name in AUTHORS)
    feed = (
        '<feed xmlns="http://www.w3.org/2005/Atom"><title>Query</title><entry>'
        "<id>http://arxiv.org/abs/2103.00001v2</id><updated>2023-01-01</updated>"
        f"<published>2021-03-01</published><title>{T}</title><summary>{A}</summary>{people}"
        "</entry></feed>"
    )
    for file in (json.dumps(line), feed):
        [paper] = papers_in(file)
        assert (paper.title, paper.abstract, paper.authors) == (T, A, AUTHORS)
        assert (paper.arxiv_id, paper.year) == ("2103.00001", 2021)


def test_beir_keeps_its_ids_and_an_untitled_record_gets_a_label():
    [paper] = papers_in(
        json.dumps({"_id": "d7", "title": "", "text": A, "metadata": {"year": 1999}})
    )
    assert (paper.id, paper.title, paper.title_derived, paper.year) == ("d7", "TideNet", True, 1999)


def test_a_workbook_is_read_from_the_sheets_that_have_abstracts():
    book, file = Workbook(), io.BytesIO()
    book.active.append(["Notes to self"])
    sheet = book.create_sheet("Found")
    for row in (["Search results"], [], ["Article Title", "Abstract", "Date"]):
        sheet.append(row)
    sheet.append([T, A, date(2021, 3, 1)])
    sheet.append(["Bare", None, None])
    book.save(file)
    [paper], skipped = read_all(file.getvalue())
    assert (paper.title, paper.abstract, paper.year) == (T, A, 2021)
    assert [item.place for item in skipped] == [
        "papers.dat, sheet Sheet",
        "papers.dat, sheet Found, row 5",
    ]


@pytest.mark.parametrize(
    "file",
    [
        f'Head,Body,Who\n{T},"{A}",Ann Author',
        json.dumps([{"Head": T, "Body": A, "Who": "Ann Author"}]),
    ],
)
def test_unusual_columns_can_be_named(file):
    with pytest.raises(InputError, match="no abstracts"):
        read_all(file)
    [paper] = papers_in(file, columns={"title": "head", "abstract": "Body", "authors": "Who"})
    assert (paper.title, paper.abstract, paper.authors) == (T, A, AUTHORS[:1])


def test_a_column_that_is_not_there_is_refused_with_those_that_are():
    with pytest.raises(InputError, match=r"no column 'Text'.*'title', 'abstract'"):
        read_all(f'title,abstract\n{T},"{A}"', columns={"abstract": "Text"})


def test_a_publishers_copyright_line_is_not_part_of_the_abstract():
    [paper] = papers_in(json.dumps({"title": T, "abstract": f"Abstract: {A} © 2021 A Press Ltd."}))
    assert paper.abstract == A


@pytest.mark.parametrize(
    ("written", "names"),
    [
        ("Author, A., Writer, B.C.", ("A. Author", "B.C. Writer")),
        ("Author A.; Writer B.", ("A. Author", "B. Writer")),
        ("Author, Ann (123); Writer, Bo (456)", ("Ann Author", "Bo Writer")),
        ("A. Author, B. Writer, Jr. and C. Scribe", ("A. Author", "B. Writer Jr.", "C. Scribe")),
        ("Author, Ann Marie", ("Ann Marie Author",)),
        ("张三，李四", ("张三", "李四")),
        ("[No author name available]", ()),
        (
            "; ".join(f"Author{n}, A." for n in range(500)),
            tuple(f"A. Author{n}" for n in range(500)),
        ),
    ],
    ids=lambda value: str(value)[:30],
)
def test_author_lists_in_any_spelling(written, names):
    assert authors_in(written) == names


@pytest.mark.parametrize(
    "date",
    [
        2021,
        "2021-03-01",
        "1/3/2021",
        "01.03.21",
        "Mar-21",
        "20210301",
        "2021年3月",
        1614556800,
        44256,
    ],
)
def test_dates_in_any_spelling(date):
    assert year_in(date) == 2021


def test_pubmeds_abstracts_as_text():
    record = (
        f"{{n}}. Sea Lett. 2021 Mar;1(2):3-4. doi: {DOI}.\n\n{T}\n\n"
        "Author A(1), van Writer B(2).\n\n"
        "Author information:\n(1)A Harbour.\n(2)A Cliff.\n\nComment in\n    Sea Lett. 2022.\n\n"
        f"{HALF}\n{REST}\n\n© A Press.\n\nDOI: {DOI}\nPMID: {{n}} [Indexed for MEDLINE]\n\n"
        "Conflict of interest statement: None.\n\n\n"
    )
    first, second = papers_in(record.replace("{n}", "1") + record.replace("{n}", "2"))
    for paper in (first, second):
        assert (paper.title, paper.abstract, paper.authors) == (T, A, ("A Author", "B van Writer"))
        assert (paper.venue, paper.year, paper.doi) == ("Sea Lett", 2021, DOI)


def test_a_long_notice_may_stand_above_the_header():
    [paper] = papers_in(f'"{"About the data. " * 30}"\nTitle,Abstract,Year\n{T},"{A}",2021')
    assert (paper.title, paper.abstract, paper.year) == (T, A, 2021)


def test_cnki_labels_in_gbk():
    record = (
        f"SrcDatabase-来源库: 期刊\nTitle-题名: {T}\nAuthor-作者: 张三;李四;\nOrgan-单位: 某大学;\n"
        f"Source-文献来源: 海洋通讯\nSummary-摘要: {A}\nPubTime-发表时间: 2021-03-01\n\n"
    )
    first, second = papers_in((record * 2).encode("gbk"))
    assert first == second
    assert (first.title, first.abstract, first.authors) == (T, A, ("张三", "李四"))
    assert (first.venue, first.year) == ("海洋通讯", 2021)
