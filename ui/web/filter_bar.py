"""The venue, year and author fields that the chat and the list of papers both have."""

from typing import Any

import gradio as gr

from rag.errors import InputError
from rag.library.store import Store
from rag.paper import Filters
from ui.cli.console import parse_years
from ui.web import limits

_ANY_VENUE = "Any venue"
_ANY_YEAR = "Any year"
_MOST_VENUES = 200


class FilterBar:
    def __init__(self) -> None:
        look: dict[str, Any] = {"container": False, "min_width": 104, "elem_classes": "filter"}
        self.venue, self.year = (
            gr.Dropdown([anything], label=label, allow_custom_value=True, **look)
            for label, anything in (("Venue", _ANY_VENUE), ("Year", _ANY_YEAR))
        )
        self.author = gr.Textbox(label="Author", placeholder="Any author", max_lines=1, **look)
        self.fields = [self.venue, self.year, self.author]

    def choices(self, store: Store) -> dict[Any, Any]:
        venues = list(store.tally("venue", Filters()))[:_MOST_VENUES]
        years = sorted(map(str, store.tally("year", Filters())), reverse=True)
        return {
            self.venue: gr.update(choices=[_ANY_VENUE, *venues]),
            self.year: gr.update(choices=[_ANY_YEAR, *years]),
        }

    def cleared(self) -> dict[Any, Any]:
        return {self.venue: _ANY_VENUE, self.year: _ANY_YEAR, self.author: ""}


def read_filters(venue: object, year: object, author: object) -> Filters:
    venue = limits.limited(venue, limits.FILTER_CHARACTERS, "venue")
    year = limits.limited(str(year or ""), limits.FILTER_CHARACTERS, "year")
    try:
        years = parse_years(None if year in ("", _ANY_YEAR) else year)
    except InputError as error:
        raise InputError(str(error).replace("--year", "The year", 1)) from None
    first, last = sorted(years) if years else (None, None)
    return Filters(
        venues=() if venue in ("", _ANY_VENUE) else (venue,),
        first_year=first,
        last_year=last,
        author=limits.limited(author, limits.FILTER_CHARACTERS, "author") or None,
    )


def as_arguments(filters: Filters) -> dict[str, Any]:
    """As `rag.ask` and `rag.search` take them."""
    return {
        "venue": filters.venues[0] if filters.venues else None,
        "year": (filters.first_year, filters.last_year) if filters.first_year else None,
        "author": filters.author,
        "papers": filters.ids,
    }
