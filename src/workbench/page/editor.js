// A code editor with errors in place. The browser's textarea does the editing, and only the lines in sight are painted.

class Editor {
  /** These two are in pixels, as in editor.css. */
  static LINE_HEIGHT = 19;
  static PADDING = 6;

  /** @type {string[]} */
  #lines = [];
  /** @type {Problem[]} */
  #problems = [];
  /** @type {Map<number, string>} */
  #tones = new Map();
  #grammar = LLVM;
  #painted = html("div", { class: "lines", "aria-hidden": true });
  #input;

  /**
   * @param {HTMLElement} root
   * @param {{label: string, onEdit: (isPaste: boolean) => void, onCaret: () => void}} options
   */
  constructor(root, { label, onEdit, onCaret }) {
    this.#input = html("textarea", {
      "aria-label": label,
      wrap: "off",
      spellcheck: "false",
      autocapitalize: "off",
      autocomplete: "off",
      scroll: () => this.#paint(),
      click: onCaret,
      keyup: onCaret,
      input: (/** @type {InputEvent} */ event) => {
        this.#lines = this.text.split("\n");
        this.#paint();
        onEdit(event.inputType === "insertFromPaste");
      },
    });
    root.classList.add("editor");
    root.append(this.#painted, this.#input);
    new ResizeObserver(() => this.#paint()).observe(this.#input);
  }

  get text() {
    return this.#input.value;
  }

  set text(text) {
    this.#input.value = text;
    this.#input.setSelectionRange(0, 0);
    this.#input.scrollTo(0, 0);
    this.#lines = this.text.split("\n");
    this.showProblems([]);
  }

  /** @param {RegExp} grammar */
  set grammar(grammar) {
    this.#grammar = grammar;
    this.#paint();
  }

  get caretLine() {
    return this.text.slice(0, this.#input.selectionStart).split("\n").length;
  }

  /** @param {Problem[]} problems */
  showProblems(problems) {
    this.#problems = problems;
    this.#paint();
  }

  /** @param {Map<number, string>} tones The tone of each marked line, counted from 1. */
  showMarks(tones) {
    this.#tones = tones;
    this.#paint();
  }

  /** @param {number} line */
  scrollTo(line) {
    this.#input.scrollTop = line > 2 ? (line - 2) * Editor.LINE_HEIGHT + Editor.PADDING : 0;
  }

  /**
   * Scrolls only if the line is out of sight.
   * @param {number} line
   */
  reveal(line) {
    const { scrollTop, clientHeight } = this.#input;
    const top = Editor.PADDING + (line - 1) * Editor.LINE_HEIGHT;
    if (top < scrollTop || top + Editor.LINE_HEIGHT > scrollTop + clientHeight) {
      this.#input.scrollTop = top - clientHeight / 2;
    }
  }

  /** @param {number} line */
  goTo(line, column = 1) {
    const lineStart = this.#lines.slice(0, line - 1).reduce((length, text) => length + text.length + 1, 0);
    const offset = lineStart + this.#offsetOf(line, column);
    this.#input.setSelectionRange(offset, offset);
    this.#input.focus();
    this.reveal(line);
  }

  /**
   * Columns count characters, and offsets count UTF-16 units.
   * @param {number} line
   * @param {number} column
   */
  #offsetOf(line, column) {
    return [...(this.#lines[line - 1] ?? "")].slice(0, column - 1).join("").length;
  }

  #paint() {
    const { scrollTop, scrollLeft, clientHeight } = this.#input;
    const first = Math.max(Math.floor(scrollTop / Editor.LINE_HEIGHT) - 1, 0);
    const inSight = this.#lines.slice(first, first + Math.ceil(clientHeight / Editor.LINE_HEIGHT) + 3);
    this.#painted.style.top = `${Editor.PADDING + first * Editor.LINE_HEIGHT - scrollTop}px`;
    this.#painted.replaceChildren(...inSight.map((text, index) => this.#row(text, first + index + 1, scrollLeft)));
  }

  /**
   * @param {string} text
   * @param {number} line
   * @param {number} scrollLeft
   */
  #row(text, line, scrollLeft) {
    const problem = this.#problems.find((each) => each.line === line);
    const tone = problem ? "bad" : this.#tones.get(line);
    const start = problem ? this.#offsetOf(line, problem.column) : text.length;
    const word = problem ? (text.slice(start).match(/^[-\w.%@#$]+|^./u)?.[0] ?? " ") : "";
    const pieces = [
      ...highlighted(text.slice(0, start), this.#grammar),
      word && html("span", { class: "fault" }, word),
      ...highlighted(text.slice(start + word.length), this.#grammar),
    ];
    return html(
      "div",
      { class: tone ? `line marked ${tone}` : "line" },
      html("span", { class: "number" }, String(line)),
      html("div", { class: "text" }, html("div", { style: `margin-left: ${-scrollLeft}px` }, ...pieces)),
    );
  }
}
