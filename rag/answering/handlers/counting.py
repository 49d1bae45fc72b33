"""Counts, trends and rankings of authors. These are computed; no LLM sees them."""

import math
from collections import Counter
from dataclasses import replace

from rag.answer import Bar, Chart, Line
from rag.answering.compose import papers_phrase, say
from rag.answering.handlers.listing import describe, members_of, nothing_on, split_of, with_list
from rag.answering.reply import Context, Reply, not_found
from rag.answering.understanding.intent import Intent

_SHOWN_WITH_A_COUNT = 10
_SHOWN_WITH_A_TREND = 5
_AUTHORS_SHOWN = 10
_MOST_IN_A_BREAKDOWN = 12
_ESTIMATE = "This is an estimate: papers are matched to the topic by their words and meaning."
_Z_95 = 1.96


def count_papers(intent: Intent, context: Context) -> Reply:
    pool = len(context.store.select(intent.filters))
    if not intent.topic:
        text = f"The library holds {papers_phrase(pool)}{describe(intent)}."
        blocks = (say(text), *_by_venue_and_year(intent, context))
        return Reply(blocks=blocks, count=pool, notices=_undated(intent, context))
    members = members_of(intent, context)
    count = len(members.papers)
    if not count:
        nothing = nothing_on(intent, context)
        return replace(nothing, count=0, notices=(_ESTIMATE,) if pool else ())
    found = f"About {count:,} of {papers_phrase(pool)} are{describe(intent)}{split_of(members)}."
    opening = f"{found} {_ESTIMATE}"
    return with_list(opening, intent, members, context, count=count, shown=_SHOWN_WITH_A_COUNT)


def show_trend(intent: Intent, context: Context) -> Reply:
    totals: dict[int, int] = context.store.tally("year", intent.filters)
    if not totals:
        return not_found(reason="No paper here has a year, so no trend can be counted.")
    if not intent.topic:
        count = sum(totals.values())
        bars = tuple(Bar(str(year), totals[year], count) for year in sorted(totals))
        opening = f"The library holds {papers_phrase(count)} with a year{describe(intent)}."
        return Reply(blocks=(say(opening), Chart("Papers by year", bars)), count=count)
    members = members_of(intent, context)
    if not members.papers:
        return nothing_on(intent, context)
    years = Counter(paper.year for paper in members.papers)
    bars = tuple(Bar(str(year), years[year], totals[year]) for year in sorted(totals))
    opening = f"{_direction(bars, describe(intent))} {_ESTIMATE}"
    count = len(members.papers)
    reply = with_list(opening, intent, members, context, count=count, shown=_SHOWN_WITH_A_TREND)
    chart = Chart(f"Share of each year's papers on “{intent.topic}”", bars)
    notices = _uneven_venues(intent, context, sorted(totals))
    return replace(reply, blocks=(reply.blocks[0], chart, *reply.blocks[1:]), notices=notices)


def rank_authors(intent: Intent, context: Context) -> Reply:
    filters = intent.filters
    members = members_of(intent, context) if intent.topic else None
    if members:
        filters = replace(filters, ids=tuple(paper.id for paper in members.papers))
    count = len(context.store.select(filters))
    if not count:
        return nothing_on(intent, context)
    authors = list(context.store.tally("author", filters).items())[:_AUTHORS_SHOWN]
    if not authors:
        return not_found(reason="These papers were added without authors, so none can be counted.")
    ranking = (
        say(f"The most frequent authors among {papers_phrase(count)}{describe(intent)}:"),
        *(Line((f"{name}: {papers_phrase(n)}",), "numbered") for name, n in authors),
    )
    notices = ("Authors are counted by name: namesakes merge, and two spellings count apart.",)
    if not members:
        return Reply(blocks=ranking, notices=notices, count=count)
    reply = with_list(_ESTIMATE, intent, members, context, count=count, shown=_SHOWN_WITH_A_COUNT)
    return replace(reply, blocks=(*ranking, *reply.blocks), notices=notices)


def _by_venue_and_year(intent: Intent, context: Context) -> list[Line]:
    venues = context.store.tally("venue", intent.filters)
    if len(venues) > _MOST_IN_A_BREAKDOWN:
        return []
    lines = []
    for venue in sorted(venues):
        # A filter on "ACL" also takes "Findings of ACL", which would count papers twice.
        years = context.store.tally("year", replace(intent.filters, venues=(venue,)))
        if sum(years.values()) != venues[venue]:
            return []
        lines += [Line((f"{venue} {y}: {years[y]:,}",), "bullet") for y in sorted(years)]
    return lines if 1 < len(lines) <= _MOST_IN_A_BREAKDOWN else []


def _direction(bars: tuple[Bar, ...], subject: str) -> str:
    first, last = bars[0], bars[-1]
    if len(bars) == 1:
        return (
            f"Every paper here is from {first.label}, so there is no trend to see: "
            f"{first.share:.1%} are{subject}."
        )
    pooled = (first.count + last.count) / (first.total + last.total)
    error = math.sqrt(pooled * (1 - pooled) * (1 / first.total + 1 / last.total))
    change = last.share - first.share
    figures = f"from {first.share:.1%} in {first.label} to {last.share:.1%} in {last.label}"
    if abs(change) <= _Z_95 * error:
        return f"The share of papers{subject} went {figures}, a change that chance could explain."
    return f"The share of papers{subject} {'rose' if change > 0 else 'fell'} {figures}."


def _uneven_venues(intent: Intent, context: Context, years: list[int]) -> tuple[str, ...]:
    venues = {
        frozenset(context.store.tally("venue", replace(intent.filters, first_year=y, last_year=y)))
        for y in (years[0], years[-1])
    }
    if len(venues) == 1:
        return ()
    return ("The years hold different venues, which can move a share. Name one venue to be sure.",)


def _undated(intent: Intent, context: Context) -> tuple[str, ...]:
    if intent.filters.first_year is None and intent.filters.last_year is None:
        return ()
    any_year = replace(intent.filters, first_year=None, last_year=None)
    undated = len(context.store.select(any_year)) - sum(
        context.store.tally("year", any_year).values()
    )
    return (f"Left out: {papers_phrase(undated)} with no year.",) if undated else ()
