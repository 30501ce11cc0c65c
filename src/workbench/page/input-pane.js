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
    if (isPaste) this.#suitPastedText();
    this.#name = nameFor(this.#language.value, this.#name);
    this.#drafting.edited(this.content, this.#isShipped);
    this.#showState();
    this.#onEdit();
  }

  /** The language and the target may be left over from another kernel. */
  #suitPastedText() {
    const { text } = this.#editor;
    this.#language.value = languageOf(text, this.#language.value);
    const isForNpu = this.#language.value !== "ir" || /^\s*target\s+triple\s*=\s*"aie/m.test(text);
    if (isForNpu && !place.now.target.startsWith("aie")) place.adjust({ target: "" });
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
  const code = text.replace(/\/\/.*|\/\*[^]*?\*\/|#\s*if.*__cplusplus[^]*?#\s*endif/g, "");
  if (!/\)\s*\{[^]*;/.test(code)) return chosen;
  if (/\btemplate\s*<|\bextern\s+"C"|\w::\w/.test(code)) return "cxx";
  // C++ has no `restrict`. Other code may be in either language.
  return chosen === "ir" || /\*\s*restrict\b/.test(code) ? "c" : chosen;
}

/** @type {(language: string, name: string) => string} A text in another language is no longer the file of that name. */
function nameFor(language, name) {
  const named = name.endsWith(".c") ? "c" : /\.(?:cc|cpp|cxx|C)$/.test(name) ? "cxx" : "ir";
  return named === language ? name : `kernel.${{ ir: "ll", c: "c", cxx: "cc" }[language]}`;
}
