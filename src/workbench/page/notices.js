// The errors and warnings above the results. Each topic is set by one part of the page, and leaves the others alone.

/** @type {Map<string, HTMLElement[]>} */
const noticesByTopic = new Map();

/** @type {(text: string, tone: string, ...actions: Child[]) => HTMLElement} */
const notice = (text, tone, ...actions) => html("div", { class: `notice ${tone}` }, ...withCode(text), ...actions);

/** @type {(problem: Problem, editor: Editor) => HTMLElement} */
function problemNotice({ line, column, message }, editor) {
  const click = () => editor.goTo(line, column);
  return html("button", { class: "notice problem bad", click }, `${line}:${column}  `, ...withCode(message));
}

/** @type {(topic: string, notices: HTMLElement[]) => void} */
function showNotices(topic, notices) {
  noticesByTopic.set(topic, notices);
  byId("notices").replaceChildren(...[...noticesByTopic.values()].flat());
}

/** A view that has failed must not pass for one that is up to date. */
function announceScriptErrors() {
  /** @type {(cause: unknown) => void} */
  const announce = (cause) =>
    showNotices("crash", [notice(`A fault in the page; please report it: ${cause}`, "bad crash")]);
  addEventListener("error", (event) => announce(event.message));
  addEventListener("unhandledrejection", (event) => announce(event.reason));
}
