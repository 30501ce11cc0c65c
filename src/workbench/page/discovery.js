// The button that searches the selected loop for rules.

/** @typedef {{before: ?number, after: ?number, expressions: number, proven: number}} Searched */
/** @typedef {{text: string, rules: number, inputs: Searched[]}} Discovery */

class Discoverer {
  #lanes = { compilation: new Lane("compile", "compile-discovery"), discovery: new Lane("discover") };
  #isRunning = false;
  #editFor;
  #onFound;

  /**
   * @param {(lane: Lane) => Promise<?Edit>} editFor Null if it was cancelled.
   * @param {(text: string) => void} onFound
   */
  constructor(editFor, onFound) {
    this.#editFor = editFor;
    this.#onFound = onFound;
    byId("discover").addEventListener("click", () => (this.#isRunning ? this.#stop() : this.#start()));
    place.listen(() => this.#label());
    this.#label();
  }

  get #line() {
    return Number(place.now.line) || null;
  }

  #label() {
    const idle = this.#line ? `Discover rules for line ${this.#line}` : "Discover rules";
    byId("discover").textContent = this.#isRunning ? "Stop the search" : idle;
  }

  /**
   * @param {boolean} isRunning
   * @param {HTMLElement[]} notices
   */
  #show(isRunning, notices) {
    this.#isRunning = isRunning;
    this.#label();
    showNotices("discovery", notices);
  }

  /** The search goes on through edits, since a proven rule holds for any input. */
  async #start() {
    const line = this.#line;
    const subject = line ? `the loop at line ${line}` : "the hot loops";
    this.#show(true, [notice(`Searching ${subject} for rules. This can take a few minutes.`, "discovery")]);
    try {
      const edit = await this.#editFor(this.#lanes.compilation);
      /** @type {?Discovery} */
      const found = edit && (await this.#lanes.discovery.ask({ edit, line }));
      if (!found) return;
      this.#end(discoveryText(found, line), found.rules > 0 ? "good" : "");
      if (found.rules > 0) this.#onFound(found.text);
    } catch (/** @type {any} */ error) {
      if (!(error instanceof RequestError)) throw error;
      this.#end(error.message, "bad");
    }
  }

  /**
   * @param {string} text
   * @param {string} tone
   */
  #end(text, tone) {
    const close = html("button", { class: "link", click: () => showNotices("discovery", []) }, "Close");
    this.#show(false, [notice(`${text} `, `discovery ${tone}`, close)]);
  }

  #stop() {
    Object.values(this.#lanes).forEach((lane) => lane.cancel());
    this.#show(false, []);
  }
}

/** @type {(found: Discovery, line: ?number) => string} */
function discoveryText({ rules, inputs: [{ before, after, expressions, proven }] }, line) {
  if (expressions === 0) return `No hot loop ${line ? `at line ${line} ` : ""}has lane-wise vector code to search.`;
  const searched = `Searched ${counted(expressions, "expression")}`;
  if (rules === 0) return `${searched} and proved ${counted(proven, "rule")}. None makes this input faster.`;
  /** @type {(cycles: ?number) => string} */
  const estimate = (cycles) => (cycles === null ? "no legal form" : counted(cycles, "cycle"));
  return `${searched}, and added ${counted(rules, "proven rule")}. \
The estimate went from ${estimate(before)} to ${estimate(after)}.`;
}
