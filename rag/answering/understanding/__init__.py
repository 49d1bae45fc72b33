"""Reading a question into an `Intent`. No handler looks at the wording again to route it."""
