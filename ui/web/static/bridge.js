// Joins our HTML to the server. A click on [data-action] becomes the Gradio event of that name,
// with the element's data. Gradio supplies `trigger`, `props` and `watch`, and accepts only the
// event names that it finds quoted in this file.
const ACTIONS = [
  "ask", "again", "conversation", "sources", "transcript", "latex", "scope",
  "browse", "paginate", "export", "mark", "discard",
];
const find = (selector) => document.querySelector(selector);
const all = (selector) => [...document.querySelectorAll(selector)];
const isAnswering = () => Boolean(find(".reply[aria-busy]"));

let wanted = null; // a citation that waits for its sources to arrive
let stamp = null;
let lastTurn = null;

function showEvidence() {
  const panel = find("#sources aside");
  if (!wanted || panel?.dataset.turn !== wanted.turn) return;
  const { number, claim } = wanted;
  wanted = null;
  all("#sources .current").forEach((node) => node.classList.remove("current"));
  document.body.classList.add("sources-open");
  const card = panel.querySelector(`[data-number="${number ?? 1}"]`);
  if (!card) return;
  card.querySelector("details").open = true;
  const marks = [...card.querySelectorAll(`mark[data-claims~="${claim}"]`)];
  [card, ...marks].forEach((node) => node.classList.add("current"));
  const scroller = find("#sources");
  scroller.scrollTop += card.getBoundingClientRect().top - scroller.getBoundingClientRect().top - 44;
  marks.at(-1)?.scrollIntoView({ block: "nearest" });
}

async function copy(button) {
  if (navigator.clipboard) {
    await navigator.clipboard.writeText(button.dataset.copy);
  } else {
    // Over plain HTTP, only localhost has the clipboard API.
    const field = Object.assign(document.createElement("textarea"), { value: button.dataset.copy });
    document.body.append(field);
    field.select();
    document.execCommand("copy");
    field.remove();
  }
  button.textContent = "Copied";
  setTimeout(() => (button.textContent = "Copy"), 1500);
}

function act(button) {
  const { action, confirm: warning, ...data } = button.dataset;
  if (!ACTIONS.includes(action) || (warning && !confirm(warning))) return;
  if ((action === "ask" || action === "again") && isAnswering()) return;
  if (action === "sources") {
    wanted = data;
    showEvidence();
    if (!wanted) return;
  }
  if (action === "mark" && button.getAttribute("aria-pressed") === "true") data.state = "";
  if (action === "paginate" || action === "browse") {
    document.body.classList.remove("sources-open");
    find("#list")?.scrollTo(0, 0);
    find("#papers")?.scrollTo(0, 0);
  }
  trigger(action, data);
}

document.addEventListener("click", ({ target }) => {
  const button = target.closest("[data-action], [data-copy], [data-close]");
  if (button || !target.closest(".menu")) find(".menu")?.removeAttribute("open");
  if (!target.closest("#sources")) document.body.classList.remove("sources-open");
  if (!button) return;
  if ("close" in button.dataset) document.body.classList.remove("sources-open");
  else if ("copy" in button.dataset) copy(button);
  else act(button);
});

document.addEventListener("keydown", (event) => {
  // The next question may be typed ahead, but waits for this answer.
  if (event.key === "Enter" && event.target.matches("#question textarea") && isAnswering()) {
    event.preventDefault();
    event.stopPropagation();
  }
  if (event.key !== "Escape") return;
  document.body.classList.remove("sources-open");
  find(".menu")?.removeAttribute("open");
}, { capture: true });

document.addEventListener("change", ({ target }) => {
  if (!target.matches("input.note")) return;
  // Gradio reuses this field for the next page's paper, and resets it only if the attribute differs.
  target.setAttribute("value", target.value);
  trigger("mark", { paper: target.dataset.paper, note: target.value });
});

const COMMANDS = {
  refresh: () => trigger("pulse"),
  marked({ paper, state }) {
    for (const button of all('[data-action="mark"]')) {
      if (button.dataset.paper === paper) {
        button.setAttribute("aria-pressed", button.dataset.state === state);
      }
    }
  },
  save({ file, content }) {
    const bytes = Uint8Array.from(atob(content), (letter) => letter.charCodeAt(0));
    const href = URL.createObjectURL(new Blob([bytes]));
    Object.assign(document.createElement("a"), { href, download: file }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60000);
  },
};
watch("value", () => COMMANDS[props.value?.name]?.(props.value));

function followConversation() {
  // Gradio would have a screen reader spell out each message's HTML.
  all("#messages [data-testid][aria-label]").forEach((node) => node.removeAttribute("aria-label"));
  const question = all("#messages .question").at(-1);
  if (question?.dataset.turn === lastTurn) return;
  lastTurn = question?.dataset.turn;
  trigger("pulse");
  find("#sources")?.scrollTo(0, 0);
  // A long answer is read from its start, so the question goes to the top.
  requestAnimationFrame(() => question?.scrollIntoView({ block: "start" }));
}

function followLibrary() {
  const now = find("#header header")?.dataset.stamp;
  if (!now || now === stamp) return;
  stamp = now;
  trigger("changed");
}

new MutationObserver(() => {
  showEvidence();
  followConversation();
  followLibrary();
}).observe(document.body, { childList: true, subtree: true, attributeFilter: ["data-stamp", "data-turn"] });

// The library may have been changed from a terminal in the meantime.
window.addEventListener("focus", () => trigger("pulse"));
setInterval(() => !document.hidden && find("[data-busy]") && trigger("pulse"), 1000);
