"""Times `rag.ask` in a process whose models are loaded.

usage: warm_script.py LIBRARY QUESTION...
"""

import json
import sys
import time

import rag


def main(folder: str, *questions: str) -> None:
    library = rag.Library(folder)
    rag.ask("Which method is proposed?", library=library)  # loads the models and the indexes
    replies = []
    for question in questions:
        started = time.perf_counter()
        answer = rag.ask(question, library=library)
        seconds = time.perf_counter() - started
        cited = answer.sources[0].title if answer.status == "answered" and answer.sources else None
        replies.append({"question": question, "seconds": seconds, "cited": cited})
    print(json.dumps(replies))


if __name__ == "__main__":
    main(*sys.argv[1:])
