"""The names that databases give to a paper's fields, and the text inside their values."""

import re
import unicodedata
from collections.abc import Mapping
from functools import lru_cache
from typing import Any

from rag.text.clean import clean

# Best name first. Two-letter names are the tags of RIS, MEDLINE and Web of Science.
_NAMES = {
    "title": "title articletitle documenttitle papertitle itemtitle primarytitle ti t1 "
    "displayname papername name paper titles 标题 题名 题目 篇名 论文标题 论文题目 title题名 "
    "titel titre titulo bt",
    "abstract": "abstract abstractnote abstracttext paperabstract abstractinvertedindex abstracts "
    "ab n2 abs oab 摘要 论文摘要 summary摘要 resumen resumo resume zusammenfassung",
    "prose": "summary description descriptions text contents content",
    "authors": "authorsparsed authorfullnames authorfullname af fau authors author authorships "
    "authornames authorname authorlist authorstring speakersauthors creators creator au a1 cn "
    "作者 author作者 autoren autor auteurs autores",
    "venue": "venue conference booktitle journaltitle journal journalname sourcetitle "
    "publicationtitle containertitle proceedingstitle publicationname publicationvenue "
    "primarylocation hostvenue journalinfo journalbook secondarytitle jt jf t2 so jo ja ta "
    "conferencename howpublished eventtitle publication pubtitle conf "
    "会议 期刊 来源 文献来源 source文献来源",
    "year": "year publicationyear pubyear yearpublished py yr 年份 年 year年 jahr annee ano",
    "date": "issued publicationdate datepublished published publishedprint publishedonline "
    "publisheddate publishedat publishtime pubdate date dp y1 da coverdate firstpublicationdate "
    "pdate odate cdate tcdate versions created submitted earlyaccessdate ea updatedate "
    "日期 发表时间 pubtime发表时间",
    "url": "url link paperurl virtualsiteurl forumurl ur articleurl absurl documentlink "
    "landingpageurl links pdfurl pdflink 链接 网址 url网址",
    "doi": "doi doidoi di do doilink doiurl lid aid",
    "arxiv_id": "arxivid arxiv eprint",
}
NAMES = {field: names.split() for field, names in _NAMES.items()}
_FIELD_OF = {name: field for field, names in NAMES.items() for name in names}
_WRAPPERS = frozenset(
    ["content", "metadata", "data", "paper", "bib", "bibjson", "info", "attributes", "source"]
) | {"externalids", "ids", "fields", "citingpaper", "citedpaper", "row"}
_TEXT_KEYS = ("value", "name", "display_name", "title", "text", "source", "journal", "description")


@lru_cache(maxsize=4096)
def plain_name(name: str) -> str:
    """A field's name without case, accents, spaces, punctuation or a `dc:` prefix."""
    name = re.sub(
        r"^(?:dc|dcterms|prism)[:.]|\(s\)|^\W*content\.|\.value$", "", clean(name).lower()
    )
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKD", name))


def field_named(name: str) -> str | None:
    return _FIELD_OF.get(plain_name(name))


def flattened(record: Mapping[str, Any]) -> dict[str, Any]:
    """The record by plain names, with the fields of wrappers such as `content` lifted out."""
    flat: dict[str, Any] = {}
    wrapped = []
    for key, value in record.items():
        name = plain_name(key)
        if isinstance(value, dict) and name in _WRAPPERS and "value" not in value:
            wrapped.append(value)
        elif not flat.get(name):
            is_boxed = isinstance(value, dict) and "value" in value and "index" not in name
            flat[name] = value["value"] if is_boxed else value
    for wrapper in wrapped:
        for name, value in flattened(wrapper).items():
            if not flat.get(name):
                flat[name] = value
    return flat


def text_of(value: Any) -> str:
    """The words of a value, be it a string, a number, a list of parts or a named object."""
    if isinstance(value, str):
        return value.strip()
    if isinstance(value, list):
        return " ".join(filter(None, map(text_of, value)))
    if isinstance(value, dict):
        return next(filter(None, (text_of(value.get(key)) for key in _TEXT_KEYS)), "")
    return "" if value is None or isinstance(value, bool) else str(value)
