import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rag.text.clean import clean
from rag.text.formulas import formula_spans, plain

PIECES = [
    *"$\\{}*_~`'<>&;%-. \n\x00\x1b\ud800Ãé©中",
    *["a", "Word", "12", "$$", "\\(", "\\)", "\\textbf{", "\\it ", "\\times", "\\'", "\\$"],
    *["&amp;", "&#1;", "lt;", "<i>", "</i>", "http://example.org/", "\\unicode{x00}", "\\frac"],
]
markup = st.lists(st.sampled_from(PIECES), max_size=30).map("".join)


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        (r"\textbf{R}apid \emph{and \textit{nested}} {\em old}", "Rapid and nested old"),
        (r"up 40\% and $13\times$ faster", "up 40% and 13× faster"),
        (r"a \gls{mdm} and two \glspl{gan}", "a MDM and two GANs"),
        (r"from $0.2$--$0.4$, ${\sim}$5 runs", "from 0.2–0.4, ~5 runs"),
        (r"we call it $\textbf{Tide Net}$", "we call it Tide Net"),
        (r"Erd\H{o}s, G{\"o}del, Gau\ss, Fran\c{c}ois", "Erdős, Gödel, Gauß, François"),
        ("``quoted'' --- yes", "“quoted” — yes"),
        (r"see Fig.~3 of~\citep{key}", "see Fig. 3 of [key]"),
        (r"\href{https://example.org/a\_b}{code}", "code (https://example.org/a_b)"),
        (r"\method{} helps, \eg here", "method helps, e.g. here"),
        (r"rate \(x_i\) and $$y^2$$", "rate $x_i$ and $y^2$"),
        (r"German\toFrench", "German→French"),
        ("a *new* and **bold** _idea_", "a new and bold idea"),
        ("<jats:title>Abstract</jats:title><jats:p>CO<sub>2</sub> rose</jats:p>", "CO2 rose"),
        ("<h4>Methods</h4>10<sup>5</sup> cells &amp;amp; more", "Methods: 10^5 cells & more"),
        ("the modelâ€™s cafÃ©", "the model’s café"),
        ("ﬁne\u200b\n text \x1b[31mhere", "fine text here"),
    ],
)
def test_markup_becomes_the_words_it_prints(source, expected):
    assert clean(source) == expected


@pytest.mark.parametrize(
    "text",
    [
        r"regret $\tilde{O}(\sqrt{T})$ where $a_i*b_j*c<d$",
        "It costs $5 and $10, or US$3-US$4; 50% & more.",
        "p < 0.05 and n > 30 in {0, 1}, ~5 times",
        "the <eos> and <mask> tokens, R&D; AT&T",
        "A* beats B*, 3*4*5, snake_case_name and --flag",
        "https://example.org/~a/b--c?x=1&copy=2",
        "naïve São Paulo, 深度学习",
    ],
)
def test_prose_and_real_formulas_are_left_alone(text):
    assert clean(text) == text


@pytest.mark.parametrize(
    ("text", "formulas"),
    [
        ("$5 and $10", []),
        ("$5-$10, or 5$ and 10$", []),
        ("pay $5 for $x$ or $ y^2 $", ["$x$", "$ y^2 $"]),
        (r"\$3 and $2^n$", ["$2^n$"]),
    ],
)
def test_money_is_not_a_formula(text, formulas):
    assert [text[start:end] for start, end in formula_spans(text)] == formulas


@pytest.mark.parametrize(
    ("formula", "typed"),
    [
        (r"$\tilde{O}(\sqrt{T}/\epsilon^{2})$", "O(sqrt(T)/epsilon^2)"),
        (r"$\frac{a+b}{2} \leq n\log n$", "(a+b)/2 <= n log n"),
        (r"best-of-$N$ $B_{\text{crit}}$", "best-of-N B_crit"),
        (r"$\{0,1\}^d$ $\ell_2$", "{0,1}^d l_2"),
    ],
)
def test_formulas_are_spelled_as_typed(formula, typed):
    assert plain(formula) == typed


@settings(derandomize=True, max_examples=400, deadline=None, database=None)
@given(markup | st.text())
def test_any_text_cleans_to_one_stable_line(text):
    cleaned = clean(text)
    assert clean(cleaned) == cleaned
    assert cleaned == " ".join(cleaned.split())
    assert not set(plain(cleaned).encode()) & set(range(32))
