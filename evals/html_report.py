"""A run as one HTML page that loads nothing: the measures, then each failure with its evidence."""

from collections.abc import Iterable
from html import escape

from evals.failures import failures
from evals.report import heading, measure_rows, systems, warnings
from evals.results import Result, Run, Statement

_HEAD = """<!doctype html><html lang="en"><meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>Evaluation report</title><style>
:root { color-scheme: light dark }
body { font: 16px/1.5 system-ui, sans-serif; max-width: 60rem; margin: 2rem auto; padding: 0 1rem }
table { border-collapse: collapse; font-variant-numeric: tabular-nums }
th, td { text-align: left; padding: .15rem 1.5rem .15rem 0; border-bottom: 1px solid #8884 }
article { border: 1px solid #8886; border-radius: .5rem; padding: 0 1rem; margin: 1rem 0 }
dl { display: grid; grid-template-columns: 7rem 1fr; gap: .4rem 1rem }
dt { font-weight: 600 } dd { margin: 0; white-space: pre-wrap; overflow-wrap: anywhere }
ul { margin: 0; padding-left: 1.2rem } mark { background: #fd04; color: inherit }
blockquote { margin: .2rem 0 .5rem }
</style>"""


def as_html(run: Run) -> str:
    header, *rows = measure_rows(run)
    parts = [_HEAD, "<h1>Evaluation report</h1>", _tag("p", heading(run)), _list(warnings(run))]
    parts += ["<table>", _row("th", header), *(_row("td", row) for row in rows), "</table>"]
    for each in systems(run):
        failed = failures(each)
        parts.append(_tag("h2", f"Failures of {each.system}: {len(failed)} of {len(each.results)}"))
        parts += [_failure(result, found, each) for result, found in failed]
    return "\n".join([*parts, "</html>"])


def _failure(result: Result, faults: list[str], run: Run) -> str:
    question, reply = result.question, result.reply
    fields = {
        "Faults": _list(faults),
        "Asked before": _list(question.history),
        "Read as": escape(reply.understood),
        "Answer": escape(reply.text),
        "Sources": _list(f"[{n}] {run.title(paper)}" for n, paper in enumerate(reply.sources, 1)),
        "Evidence": "".join(_evidence(s, run) for s in reply.statements if s.quotes),
        "Withheld": _list(reply.withheld),
        "Notices": _list(reply.notices),
        "Near papers": _list(map(run.title, reply.related)),
        "Gold papers": _list(map(run.title, filter(None, (*result.gold, result.about)))),
        "Gold facts": _list(question.facts),
        "Reference": escape(question.answer or ""),
    }
    body = "".join(f"<dt>{name}</dt><dd>{html}</dd>" for name, html in fields.items() if html)
    title = _tag("h3", f"{question.id} ({question.kind}) {question.question}")
    return f"<article>{title}<dl>{body}</dl></article>"


def _evidence(statement: Statement, run: Run) -> str:
    quotes = " … ".join(_tag("mark", quote) for quote in statement.quotes)
    papers = _tag("cite", "; ".join(map(run.title, statement.cited)))
    return f"<blockquote>{quotes} {papers}</blockquote>"


def _tag(name: str, text: str) -> str:
    return f"<{name}>{escape(text)}</{name}>"


def _row(cell: str, texts: Iterable[str]) -> str:
    return f"<tr>{''.join(_tag(cell, text) for text in texts)}</tr>"


def _list(texts: Iterable[str]) -> str:
    items = "".join(_tag("li", text) for text in texts)
    return f"<ul>{items}</ul>" if items else ""
