import gzip
import io
import json
import threading
import zipfile
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rag.errors import InputError
from rag.readers import download, files_in, limits, read
from tests.readers.samples import ABSTRACT, TITLE, papers_in, read_all
from tests.readers.test_formats import FILES

seeded = settings(derandomize=True, max_examples=300, deadline=None, database=None)
LINE = json.dumps({"title": TITLE, "abstract": ABSTRACT})
ENTRY = f"@article{{same,\n title = {{{TITLE}}},\n abstract = {{{ABSTRACT}}}\n}}\n"
ROW = f'{TITLE},"{ABSTRACT}"\n'
RIS = f"TY  - JOUR\nTI  - {TITLE}\nAB  - {ABSTRACT}\nER  - \n"
ITEM = f"<entry><title>{TITLE}</title><summary>{ABSTRACT}</summary></entry>\n"


@pytest.mark.parametrize(
    ("file", "place", "reason"),
    [
        (f'{LINE}\n{{"title": "Cut\n{LINE}', "line 2", "not valid JSON"),
        (f'{{"title": "Cut\n{LINE}\n{LINE}', "line 1", "not valid JSON"),
        (f"{LINE}\n7\n{LINE}", "line 2", "not a record"),
        (f"{LINE}\n{'[' * 5000}\n{LINE}", "line 2", "nested more than 100"),
        (f'[{LINE},\n{{"title": oops}},\n{LINE}]', "line 2, column 11", "not valid JSON"),
        (f'[{LINE},\n{LINE},\n{{"title": "Cut', "line 3, column 11", "not valid JSON"),
        (f'[{LINE}, {{"abstract": "{"a " * 30_000}"}}, {LINE}]', "record 2", "over 50,000"),
        (f"{ENTRY}@article{{bad,\n title = {{Open\n{ENTRY}", "line 5", "not a valid BibTeX"),
        (f"{ENTRY}@book{{b,\n title={{A}}\n abstract={{B}}\n}}\n{ENTRY}", "line 5", "comma"),
        (f'title,abstract\n{ROW}Open,"never closed\n{ROW}', "line 3", "not closed"),
        (f"title,abstract\n{ROW}One,two,three\n{ROW}", "line 3", "3 cells under a header of 2"),
        (f"title,abstract\n{ROW}Bare,[No abstract available]\n{ROW}", "line 3", "no abstract"),
        (f"{RIS}TY  - JOUR\nTI  - Bare\n{RIS}", "line 5", "no abstract (“Bare”)"),
        (f"<feed>{ITEM}{ITEM}<entry><title>Cut", "line 3", "not valid XML"),
    ],
    ids=lambda value: value[:20],
)
def test_a_bad_record_is_reported_and_the_rest_goes_in(file, place, reason):
    papers, [skipped] = read_all(file)
    assert [(paper.title, paper.abstract) for paper in papers] == [(TITLE, ABSTRACT)] * 2
    assert skipped.place == f"papers.dat, {place}"
    assert reason in skipped.reason


@pytest.mark.parametrize(
    ("file", "message"),
    [
        ("", "has no abstracts"),
        ("[]", "has no abstracts"),
        ("@book{a, title={One}}\n@book{b, title={Two}}", "has no abstracts in its 2 records"),
        ("Title,Year\nOne,2020\n", "has no abstracts"),
        (f"{TITLE}\n{TITLE}\n{TITLE}\n", "has no abstracts"),
        ("<html><body>Sign in</body></html>", "web page"),
        (f'<svg><path d="{"M0 1 L2 3 " * 40}"/></svg>', "has no abstracts"),
        ("total = f(1, 2) + 3; " * 30, "not an abstract"),
        (bytes(range(256)) * 9, "not text"),
        (gzip.compress(LINE.encode())[:-20], "cut short"),
        (b"%PDF-1.4 and no more", "PDF is damaged"),
        (b"PK\x03\x04 and no more", "workbook is damaged"),
        ("[" * 101 + "]" * 101 + " ", "nested more than 100"),
        ("[" * 100_000, "nested more than 100"),
        ("<feed>" + "<a>" * 200, "nested more than 100"),
        ('<?xml version="1.0"?><!DOCTYPE a [<!ENTITY b "c">]><feed>&b;</feed>', "entities"),
    ],
    ids=lambda value: repr(value[:20]),
)
def test_an_unusable_file_gets_one_line_that_names_it(file, message):
    with pytest.raises(InputError, match=message) as raised:
        read_all(file)
    assert "papers.dat" in str(raised.value)
    assert "\n" not in str(raised.value)


def test_the_size_limit_holds_after_decompression(monkeypatch):
    lines = f"{LINE}\n".encode() * 100
    assert len(papers_in(gzip.compress(lines))) == 100
    monkeypatch.setattr(limits, "FILE_BYTES", len(lines) - 1)
    workbook = io.BytesIO()
    with zipfile.ZipFile(workbook, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/workbook.xml", lines)
    for file in (lines, gzip.compress(lines), workbook.getvalue()):
        with pytest.raises(InputError, match="the limit for one file"):
            read_all(file)


def test_a_folder_gives_its_visible_files(tmp_path):
    for name in ("b.txt", "a/c.txt", ".git/d", ".hidden"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    assert files_in(tmp_path) == [tmp_path / "a/c.txt", tmp_path / "b.txt"]
    with pytest.raises(InputError, match="no file or folder"):
        files_in("missing")
    with pytest.raises(InputError, match="No such file"):
        list(read("missing"))


def test_a_download_is_saved_whole_or_not_at_all(tmp_path, monkeypatch):
    Path("papers.jsonl").write_text(LINE)
    server = HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path))
    threading.Thread(target=server.serve_forever, daemon=True).start()
    site = f"http://127.0.0.1:{server.server_port}"
    try:
        assert download(f"{site}/papers.jsonl?page=1", "in").read_text() == LINE
        with pytest.raises(InputError, match="answered 404"):
            download(f"{site}/missing", "out")
        monkeypatch.setattr(limits, "FILE_BYTES", 10)
        with pytest.raises(InputError, match="the limit for one file"):
            download(f"{site}/papers.jsonl", "out")
    finally:
        server.shutdown()
        server.server_close()
    assert list(Path("out").iterdir()) == []
    with pytest.raises(InputError, match="starts with http"):
        download("papers.jsonl", "out")


def assert_papers_or_refusal(file):
    try:
        papers, _ = read_all(file)
    except InputError as error:
        assert "\n" not in str(error)
    else:
        assert papers
        assert all(paper.abstract and paper.title for paper in papers)
        assert json.dumps([paper.to_dict() for paper in papers], ensure_ascii=False).encode()


@seeded
@given(st.sampled_from(sorted(FILES)), st.data())
def test_a_damaged_file_gives_papers_or_a_refusal(format, data):
    file = FILES[format].encode()
    start = data.draw(st.integers(0, len(file)))
    end = data.draw(st.integers(start, len(file)))
    noise = data.draw(st.binary(max_size=4) | st.text('{}[]",\n\\<>#*', max_size=4).map(str.encode))
    assert_papers_or_refusal(file[:start] + noise + file[end:])


KEYS = st.sampled_from(
    [
        *["title", "abstract", "authors", "year", "date", "venue", "doi", "url", "_id", "content"],
        *["value", "name", "given", "abstract_inverted_index", "primary_location", "date-parts"],
    ]
)
values = st.recursive(
    st.none()
    | st.booleans()
    | st.integers()
    | st.floats()
    | st.text(max_size=9)
    | st.just("\ud800"),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner, max_size=3),
    max_leaves=6,
)


@seeded
@given(st.dictionaries(KEYS, values, max_size=5))
def test_fields_of_any_type_give_papers_or_a_refusal(fields):
    assert_papers_or_refusal(json.dumps({"abstract": ABSTRACT, **fields}))
