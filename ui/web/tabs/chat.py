"""The conversation, with the cited abstracts beside it."""

import logging
import secrets
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import gradio as gr

import rag
from rag.answer import Answer
from rag.interface import MAX_QUESTION_LENGTH
from rag.paper import Filters
from ui.web import limits
from ui.web.api import ANSWERING
from ui.web.conversations import Task, Turn
from ui.web.disclosure import FAILURE, answer_for, error_for
from ui.web.downloads import conversation_files, zipped
from ui.web.events import Updates, download, on, panel
from ui.web.examples import example_questions
from ui.web.filter_bar import FilterBar, as_arguments, read_filters
from ui.web.markup import render
from ui.web.workspace import Workspace

_log = logging.getLogger(__name__)
_TASKS: dict[str, tuple[Task, str]] = {
    "compare": ("compare", "Compare my shortlist"),
    "related_work": ("related_work", "Draft related work from my shortlist"),
}


class ChatTab:
    def __init__(self, workspace: Workspace, bridge: gr.HTML, tabs: gr.Tabs) -> None:
        self._workspace, self._bridge, self._tabs = workspace, bridge, tabs
        self._kept = workspace.conversations
        with gr.Tab("Chat", id="chat"), gr.Row(elem_id="chat"):
            with gr.Column(elem_id="conversation"):
                self._toolbar = panel("toolbar")
                self._welcome = panel("welcome")
                self._messages = gr.Chatbot(
                    elem_id="messages",
                    label="Conversation",
                    container=False,
                    height=None,
                    autoscroll=False,
                    buttons=[],
                    feedback_options=None,
                    # The messages are our own HTML, in which all foreign text is escaped.
                    render_markdown=False,
                    sanitize_html=False,
                    allow_tags=False,
                    latex_delimiters=[],
                )
                self._scope = panel("scope")
                self._question = gr.Textbox(
                    elem_id="question",
                    label="Question",
                    show_label=False,
                    placeholder="Ask about the papers…",
                    max_lines=6,
                    submit_btn="Ask",
                    autofocus=True,
                )
                with gr.Row(elem_classes="filters"):
                    self._filters = FilterBar()
                    self._only_shortlist = gr.Checkbox(
                        label="Only my shortlist",
                        container=False,
                        visible=not workspace.access.anonymous,
                        elem_classes="filter",
                    )
            self._sources = panel("sources")
            # The browser holds only an id, which opens nothing for anyone but its owner.
            self._current = gr.BrowserState("", storage_key="rag-conversation", secret="public")
            self._topic = gr.Textbox(visible=False)

    def connect(self, page: gr.Blocks) -> None:
        bridge, current = self._bridge, self._current
        view: list[object] = [current, self._toolbar, self._welcome, self._messages, self._sources]
        view += [self._question, self._tabs]
        context = [current, self._topic, self._only_shortlist, *self._filters.fields]
        asking: dict[str, Any] = {"trigger_mode": "once", **ANSWERING}
        answers = [
            *on([self._question.submit], self._ask, [self._question, *context], view, **asking),
            *on([bridge.ask], self._ask_by_button, context, view, **asking),
            *on([bridge.again], self._ask_again, context, view, **asking),
        ]
        on([page.load], self._restore, [current], view)
        on([self._question.stop], self._restore, [current], view, cancels=answers)
        on([bridge.conversation], self._switch, [current], view, cancels=answers)
        on([bridge.sources], self._show_sources, outputs=[self._sources])
        on([bridge.transcript], self._download, [current], [bridge])
        on([bridge.latex], self._download_related_work, outputs=[bridge], **ANSWERING)
        on([bridge.scope], self._set_scope, outputs=[self._topic, self._scope, self._tabs])
        on([bridge.changed], self._refresh, outputs=[self._welcome, *self._filters.fields])

    def _refresh(self) -> Updates:
        store = self._workspace.store
        welcome = render("welcome", examples=example_questions(store), size=len(store))
        return {self._welcome: welcome, **self._filters.choices(store)}

    def _restore(self, request: gr.Request, conversation: str) -> Updates:
        user = self._workspace.user(request)
        if not conversation:
            conversation = next((summary.id for summary in self._kept.summaries(user)), "")
        return self._view(user, _conversation_id(conversation))

    def _switch(self, request: gr.Request, event: gr.EventData, conversation: str) -> Updates:
        user = self._workspace.user(request)
        if forgotten := getattr(event, "forget", ""):
            self._kept.forget(user, str(forgotten))
            return self._view(user, _conversation_id(conversation))
        return self._view(user, _conversation_id(getattr(event, "open", "")))

    def _ask(self, request: gr.Request, question: str, *context: Any) -> Iterator[Updates]:
        question = limits.limited(question, MAX_QUESTION_LENGTH, "question")
        if not question:
            yield {self._question: ""}
            return
        cleared = {self._question: gr.update(value="", submit_btn=False, stop_btn="Stop")}
        yield from self._answer(self._workspace.user(request), "ask", question, context, cleared)

    def _ask_by_button(
        self, request: gr.Request, event: gr.EventData, *context: Any
    ) -> Iterator[Updates]:
        typed = limits.limited(getattr(event, "question", ""), MAX_QUESTION_LENGTH, "question")
        task, question = _TASKS.get(getattr(event, "task", ""), ("ask", typed))
        shown = {self._tabs: gr.Tabs(selected="chat")}
        yield from self._answer(self._workspace.user(request), task, question, context, shown)

    def _ask_again(self, request: gr.Request, *context: Any) -> Iterator[Updates]:
        user = self._workspace.user(request)
        conversation = _conversation_id(context[0])
        turns = self._kept.turns(user, conversation)
        if not turns:
            yield self._view(user, conversation)
            return
        yield from self._answer(user, turns[-1].task, turns[-1].question, context, {}, turns[-1])

    def _answer(
        self,
        user: str,
        task: Task,
        question: str,
        context: Sequence[Any],
        at_first: Updates,
        replacing: Turn | None = None,
    ) -> Iterator[Updates]:
        conversation = _conversation_id(context[0])
        filters = self._chosen(user, task, *context[1:])
        access = self._workspace.access
        earlier = self._kept.turns(user, conversation)
        if replacing:
            turn = Turn(replacing.id, task, question)
            earlier = [past for past in earlier if past.id != turn.id]
        else:
            turn = self._kept.begin(user, conversation, task, question)
        # An earlier answer gives way only to a whole new one.
        standing = replacing if replacing and replacing.answer else None
        earlier_messages = _messages(earlier, ends=False)
        yield {
            self._current: conversation,
            self._messages: earlier_messages + _messages([turn], running=True),
            self._question: gr.update(submit_btn=False, stop_btn="Stop"),
            **at_first,
        }
        try:
            for answer in self._snapshots(turn, earlier, filters):
                turn = replace(turn, answer=answer_for(access, answer))
                if not standing:
                    self._kept.save(user, turn)  # what was shown survives Stop and a reload
                yield {
                    self._messages: earlier_messages + _messages([turn], running=True),
                    self._sources: self._cards(user, turn),
                }
        except rag.RagError as error:
            turn = replace(turn, error=error_for(access, error))
        except Exception:
            _log.exception("A question could not be answered")
            turn = replace(turn, error=FAILURE)
        if standing and turn.error:
            failure = f"The retry failed, so the earlier answer stays. {turn.error}"
            yield self._unsaved_view(user, earlier, replace(standing, error=failure))
            return
        try:
            self._kept.save(user, replace(turn, finished=True))
            view = self._view(user, conversation)
        except rag.RagError as error:
            view = self._unsaved_view(user, earlier, replace(turn, error=error_for(access, error)))
        yield view

    def _chosen(
        self, user: str, task: Task, topic: str, only_shortlist: bool, *fields: object
    ) -> Filters:
        ids = None
        if only_shortlist or task != "ask":
            ids = self._workspace.shortlist(user)
            if not ids:
                raise rag.InputError("Your shortlist is empty. Shortlist some papers first.")
        if task != "ask":
            return Filters(ids=tuple(ids or ()))
        if topic:
            members = self._workspace.topic(topic).paper_ids
            ids = list(members) if ids is None else sorted(set(ids).intersection(members))
        return replace(read_filters(*fields), ids=None if ids is None else tuple(ids))

    def _snapshots(self, turn: Turn, earlier: list[Turn], filters: Filters) -> Iterator[Answer]:
        library = self._workspace.library
        if turn.task == "ask":
            history = [past.answer for past in earlier if past.answer]
            arguments = as_arguments(filters)
            yield from rag.stream(turn.question, history=history, library=library, **arguments)
            return
        papers = self._workspace.store.get(list(filters.ids or ()))
        if turn.task == "compare":
            yield rag.compare(papers, library=library)
        else:
            yield rag.related_work(papers, library=library).answer

    def _view(self, user: str, conversation: str) -> Updates:
        turns = self._kept.turns(user, conversation)
        summaries = self._kept.summaries(user)
        return {
            self._current: conversation,
            self._toolbar: render("toolbar", summaries=summaries, current=conversation),
            self._messages: _messages(turns),
            self._sources: self._cards(user, turns[-1] if turns else None),
            self._question: gr.update(submit_btn="Ask", stop_btn=False),
        }

    def _unsaved_view(self, user: str, earlier: list[Turn], turn: Turn) -> Updates:
        return {
            self._messages: _messages([*earlier, turn]),
            self._sources: self._cards(user, turn),
            self._question: gr.update(submit_btn="Ask", stop_btn=False),
        }

    def _cards(self, user: str, turn: Turn | None) -> str:
        try:
            marks = self._workspace.store.marks(user)
        except rag.RagError as error:  # the cards come from the turn, and can do without marks
            _log.error("%s", error)
            marks = {}
        return render("sources", turn=turn, marks=marks, access=self._workspace.access)

    def _show_sources(self, request: gr.Request, event: gr.EventData) -> str:
        user = self._workspace.user(request)
        return self._cards(user, self._kept.turn(user, int(event.turn)))

    def _set_scope(self, event: gr.EventData) -> Updates:
        label = getattr(event, "topic", "")
        topic = self._workspace.topic(label) if label else None
        return {
            self._topic: label,
            self._scope: render("scope", topic=topic),
            self._tabs: gr.Tabs(selected="chat"),
        }

    def _download(self, request: gr.Request, conversation: str) -> dict[str, object]:
        turns = self._kept.turns(self._workspace.user(request), _conversation_id(conversation))
        return download("conversation.zip", zipped(conversation_files(turns)))

    def _download_related_work(self, request: gr.Request, event: gr.EventData) -> dict[str, object]:
        turn = self._kept.turn(self._workspace.user(request), int(event.turn))
        if not (turn and turn.answer):
            raise rag.InputError("That answer has been deleted. Draft the section again.")
        draft = rag.related_work(turn.answer.sources, library=self._workspace.library)
        files = {"tex": draft.latex, "md": draft.markdown, "bib": draft.bibtex}
        named = {f"related-work.{ending}": text for ending, text in files.items()}
        return download("related-work.zip", zipped(named))


def _conversation_id(given: object) -> str:
    return limits.limited(given, 32, "conversation id") or secrets.token_hex(8)


def _messages(
    turns: Sequence[Turn], *, running: bool = False, ends: bool = True
) -> list[dict[str, str]]:
    messages = []
    for turn in turns:
        reply = render("reply", turn=turn, running=running, latest=ends and turn is turns[-1])
        messages.append({"role": "user", "content": render("question", turn=turn)})
        messages.append({"role": "assistant", "content": reply})
    return messages
