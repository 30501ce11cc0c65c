// Questions that must be answered before a file is written.

/**
 * @param {string} question
 * @param {Child[]} evidence
 * @param {Record<string, string>} answers The label of each, by its name.
 * @returns {Promise<string>} The name of the answer, or the empty string for none.
 */
function ask(question, evidence, answers) {
  const buttons = Object.entries({ ...answers, "": "Cancel" }).map(([name, label]) => {
    // The second click of a double-click on Save must not answer a question that has not been read.
    const click = (/** @type {MouseEvent} */ event) => event.detail < 2 && dialog.close(name);
    return html("button", { id: `answer-${name || "cancel"}`, autofocus: name === "", click }, label);
  });
  const dialog = html("dialog", {}, html("h2", {}, question), ...evidence, html("footer", {}, ...buttons));
  document.body.append(dialog);
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.addEventListener("close", () => {
      dialog.remove();
      resolve(dialog.returnValue);
    });
  });
}

/** @type {(name: string, mine: string, theirs: string) => Promise<string>} Gives `mine`, `theirs` or nothing. */
function askAboutConflict(name, mine, theirs) {
  /** @type {(id: string, title: string, text: string, other: string) => HTMLElement} */
  const version = (id, title, text, other) => {
    const lines = listing(text, {
      grammar: RULES,
      marks: linesMissingFrom(text, other, "doubt", (line) => line.trim()),
    });
    return html("div", { id, class: "side" }, html("div", { class: "toolbar" }, html("h3", {}, title)), lines);
  };
  const both = [version("mine", "In this page", mine, theirs), version("theirs", "On disk", theirs, mine)];
  const evidence = [
    html("div", { class: "sides" }, ...both),
    html("p", { class: "muted" }, "The version that you do not choose stays under Open, as a draft."),
  ];
  return ask(`${name} has changed on disk`, evidence, { mine: "Save this page's", theirs: "Load the one on disk" });
}
