"""One module a tab: its layout, its handlers and the events that call them."""
