// The editor of the input, with its language and its menu of examples and drafts.

class InputPane {
  #language = selectById("language");
  #name = "";
  #editor;
  #drafting;
  #file;
  #examples;
  #onEdit;

  /**
   * @param {WorkbenchStart} start
   * @param {DraftStore} drafts
   * @param {() => void} onEdit
   */
  constructor({ input, language, examples }, drafts, onEdit) {
    this.#file = { ...input, language };
    this.#examples = examples;
    this.#onEdit = onEdit;
    this.#drafting = new Drafting(drafts, "input", this.#file);
    this.#editor = new Editor(byId("input"), {
      label: "Input",
      onEdit: (isPaste) => this.#edited(isPaste),
      onCaret: () => this.#selectLineOfCaret(),
    });
    this.#language.addEventListener("change", () => this.#edited(false));
    place.listen((changed) => changed.has("line") && this.#showSelection());
    this.#hold(this.#drafting.draft ?? this.#file);
    this.#showSelection();
  }

  /** @returns {Content} */
  get content() {
    return { name: this.#name, text: this.#editor.text, language: this.#language.value };
  }

  /** @param {Problem[]} problems */
  showProblems(problems) {
    this.#editor.showProblems(problems);
    showNotices(
      "input",
      problems.map((problem) => problemNotice(problem, this.#editor)),
    );
  }

  #selectLineOfCaret() {
    const line = String(this.#editor.caretLine);
    if (line !== place.now.line) place.adjust(atLine(line));
  }

  #showSelection() {
    const line = Number(place.now.line);
    this.#editor.showMarks(new Map([[line, "selected"]]));
    if (line > 0) this.#editor.reveal(line);
  }

  /** @param {boolean} isPaste */
  #edited(isPaste) {
    if (isPaste) this.#language.value = languageOf(this.#editor.text, this.#language.value);
    this.#name = nameFor(this.#language.value, this.#name);
    this.#drafting.edited(this.content, this.#isShipped);
    this.#showState();
    this.#onEdit();
  }

  get #isShipped() {
    return this.#examples.some((example) => example.text === this.#editor.text);
  }

  /** @param {Content | Example} content */
  #open(content) {
    if (this.#isShipped) this.#drafting.discard();
    else this.#drafting.shelve();
    this.#hold(content);
    // An example that names no target is for the NPUs.
    const keptTarget = !("target" in content) || place.now.target.startsWith("aie") ? place.now.target : "";
    place.adjust({ ...atLine(""), function: "", target: ("target" in content && content.target) || keptTarget });
    this.#edited(false);
  }

  /** @param {Content} content */
  #hold({ name, text, language }) {
    this.#name = name;
    this.#language.value = language;
    this.#editor.text = text;
    this.#editor.scrollTo(text.split("\n").findIndex((line) => line.startsWith("define")) + 1);
    this.#showState();
  }

  #showState() {
    const isDraft = this.#drafting.draft && !this.#isShipped;
    this.#editor.grammar = this.#language.value === "ir" ? LLVM : C_FAMILY;
    byId("input-name").textContent = isDraft ? `${this.#name} (draft)` : this.#name;
    document.title = `${this.#name} · aie-eqsat`;
    const isTyped = (/** @type {Draft} */ draft) => this.#examples.every((example) => example.text !== draft.text);
    const groups = {
      "At the start": [this.#file],
      Examples: this.#examples,
      Drafts: this.#drafting.others.filter(isTyped),
    };
    fillMenu(selectById("input-menu"), groups, (content) => this.#open(content));
  }
}

/** @type {(text: string, chosen: string) => string} The language of a text that has been pasted. */
function languageOf(text, chosen) {
  if (/^\s*(?:define\b.*@|target\s+triple\b)/m.test(text)) return "ir";
  if (chosen !== "ir" || !/\)\s*\{[^]*;/.test(text)) return chosen;
  return /\btemplate\s*<|\bextern\s+"C"|\w::\w/.test(text) ? "cxx" : "c";
}

/** @type {(language: string, name: string) => string} A text in another language is no longer the file of that name. */
function nameFor(language, name) {
  const isOfKernel = /\.(?:c|cc|cpp|cxx|C)$/.test(name);
  if (language === "ir") return isOfKernel ? "kernel.ll" : name;
  return isOfKernel ? name : `kernel.${language === "c" ? "c" : "cc"}`;
}
