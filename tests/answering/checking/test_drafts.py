from dataclasses import replace

import pytest

from rag.answering.checking.draft import check_text
from rag.answering.checking.prose import sentences_of
from rag.errors import InputError
from rag.settings import Settings
from tests.answering.checking.papers import HERON, OTTER

MARKDOWN = """---
title: Notes
---
# Related work

**Heron** evicts stale
entries [1, 2]. It needs no [retraining](https://example.org) [@author2024; @other].

```python
print("Not prose.")
```

- Scores lie in the range [1, 5] (Author et al., 2024)
- Weights lie in [0, 1] and $x[1]$ is kept [3-5].

| method | gain |
|---|---|
| Otter | 35% |

## References
[1] A. Author. A title. 2024.
"""
LATEX = r"""\documentclass{article}
\title{Notes}
\begin{document}
\section{Related \emph{work}}\label{sec:related}
% A comment.
Heron~\cite{a,b} cuts memory by 21\% \citep[see][p.~3]{c}. % Another.
\citet{d} forecast \emph{floods}.
\begin{equation} a = b \end{equation}
\begin{itemize}
  \item It is fast
  \item It is small
\end{itemize}
\bibliography{notes}
\end{document}
"""


def test_markdown_gives_its_prose_without_citations():
    assert sentences_of(MARKDOWN.replace("\n", "\r\n")) == [
        "Heron evicts stale entries.",
        "It needs no retraining.",
        "Scores lie in the range [1, 5]",
        "Weights lie in [0, 1] and $x[1]$ is kept.",
        "Otter | 35%",
    ]


def test_latex_gives_its_prose_without_citations():
    assert sentences_of(LATEX) == [
        "Heron cuts memory by 21%.",
        "The authors forecast floods.",
        "It is fast",
        "It is small",
    ]


def test_a_per_cent_sign_in_plain_text_is_no_comment():
    assert sentences_of("It gains 5 % more. It is fast.") == ["It gains 5 % more.", "It is fast."]


def test_each_sentence_gets_a_verdict_and_papers_without_ids_stay_apart():
    papers = [replace(HERON, id=""), replace(OTTER, id="")]
    text = "Otter lowers the forecast error by 35% [2]. Heron reduces latency by 19%. Cats purr."
    check = check_text(text, lambda _: papers, Settings.load())
    assert [claim.verdict for claim in check.claims] == ["supported", "contradicted", "unsupported"]
    assert [claim.citations for claim in check.claims] == [[1], [2], []]
    assert check.sources == papers[::-1] and check.verdict == "contradicted"
    assert all(
        e.quote == check.sources[e.source - 1].abstract[e.start : e.end] for e in check.evidence
    )


@pytest.mark.parametrize("text", ["", " \n", "# Only a heading", r"\section{Only}"])
def test_a_text_without_prose_is_refused(text):
    with pytest.raises(InputError, match="no sentence"):
        check_text(text, lambda _: [HERON], Settings.load())
