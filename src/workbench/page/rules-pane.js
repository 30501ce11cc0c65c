// The editor of the rules, with a card for each. The cards do not wait for the optimizer.

class RulesPane {
  /** @type {RuleView[]} Of the last text that parsed. */
  #rules = [];
  /** @type {Map<string, Fate>} */
  #fates = new Map();
  /** @type {FunctionView[]} */
  #functions = [];
  /** Whether the cards are of the text as it is now. */
  #isListed = false;
  #lane = new Lane("list");
  #editor;
  #drafting;
  #proofs;
  #onEdit;
  /** The file's text, as far as the page knows. */
  #lastRead;

  /**
   * @param {WorkbenchStart} start
   * @param {DraftStore} drafts
   * @param {() => void} onEdit
   */
  constructor({ rules, can_save: canSave, cost }, drafts, onEdit) {
    this.name = rules.name;
    this.#lastRead = rules.text;
    this.#onEdit = onEdit;
    this.#drafting = new Drafting(drafts, "rules", this.#contentOf(rules.text));
    this.#proofs = new Proofs(cost === null ? "aie2" : null, () => this.#drawCards());
    this.#editor = new Editor(byId("rules"), {
      label: "Rules",
      onEdit: () => this.#edited(),
      onCaret: () => this.#showCardAtCaret(),
    });
    this.#editor.grammar = RULES;
    this.#editor.text = this.#drafting.draft?.text ?? rules.text;
    byId("rules").after(splitter("rules", "horizontal"));
    byId("rules-name").textContent = rules.name;
    new Saver(this, canSave);
    this.#showState("");
  }

  get text() {
    return this.#editor.text;
  }

  /** What Save expects to find in the file. */
  get onDisk() {
    return this.#drafting.base;
  }

  /** As reports know them. */
  get names() {
    return this.#rules.map((rule) => rule.reported_as);
  }

  /** Reads the text again, unless the cards are of this one. */
  async list() {
    const { text } = this;
    if (!this.#isListed) {
      /** @type {?{problems: Problem[], rules: RuleView[]}} */
      const list = await this.#lane.ask({ rules: text });
      if (!list) return;
      this.#editor.showProblems(list.problems);
      byId("rule-problems").replaceChildren(...list.problems.map((problem) => problemNotice(problem, this.#editor)));
      // The last cards stay, dimmed, while the text does not parse.
      if (list.problems.length > 0) return;
      this.#rules = list.rules;
      this.#isListed = true;
    }
    const edited = this.#ruleAtCaret();
    this.#proofs.want(
      text,
      this.#rules.toSorted((a, b) => Number(b === edited) - Number(a === edited)),
    );
    this.#drawCards();
  }

  /**
   * @param {FunctionView[]} functions
   * @param {?string} target The built-in model that judges the rules, or null for the session's own.
   */
  showRun(functions, target) {
    this.#functions = functions;
    this.#proofs.judgeOn(target);
    this.#drawCards();
  }

  /** @param {?Record<string, Fate>} fates Null while they are being worked out. The old ones then stay, dimmed. */
  showFates(fates) {
    byId("cards").classList.toggle("awaits-fates", !fates);
    if (!fates) return;
    this.#fates = new Map(Object.entries(fates));
    this.#drawCards();
  }

  /** @param {string} file The text of a whole rule file, to go after what the editor holds. */
  append(file) {
    const kept = this.text.trim() === "" ? "" : `${this.text.trimEnd()}\n\n`;
    // Only the start of a file may state its version.
    this.#editor.text = kept === "" ? file : kept + file.replace(/^version .*\n/m, "");
    this.#editor.scrollTo(kept.split("\n").length);
    this.#edited();
  }

  /** @param {string} text What the file now holds. */
  saved(text) {
    this.#drafting.base = this.#lastRead = text;
    this.#drafting.edited(this.#contentOf(this.text));
    this.#showState("Saved");
  }

  /** @param {string} text */
  loadFromDisk(text) {
    this.#lastRead = text;
    this.#open(text);
  }

  /** @param {string} text Someone else's version of the file, which is about to be overwritten. */
  rescue(text) {
    this.#drafting.rescue({ ...this.#contentOf(text), name: `${this.name} as it was on disk` });
  }

  /** @param {string} text */
  #contentOf(text) {
    return { name: this.name, language: "ir", text };
  }

  /** @param {string} text */
  #open(text) {
    this.#drafting.shelve();
    if (text === this.#lastRead) this.#drafting.base = text;
    this.#editor.text = text;
    this.#edited();
  }

  #edited() {
    this.#lane.cancel();
    this.#isListed = false;
    this.#drafting.edited(this.#contentOf(this.text));
    this.#showState("");
    this.#drawCards();
    this.#onEdit();
  }

  /** @param {string} whenClean What to say if the text is the file's. */
  #showState(whenClean) {
    byId("saved").textContent = this.text === this.onDisk ? whenClean : "Not saved";
    const groups = { File: [this.#contentOf(this.#lastRead)], Drafts: this.#drafting.others };
    fillMenu(selectById("rules-menu"), groups, ({ text }) => this.#open(text));
  }

  #ruleAtCaret() {
    const { caretLine } = this.#editor;
    return this.#rules.findLast(({ line }) => line <= caretLine);
  }

  #drawCards() {
    const cards = this.#rules.map((rule) => {
      const heading = html("button", { click: () => this.#editor.goTo(rule.line) }, rule.name);
      const fate = this.#fates.get(rule.reported_as);
      return ruleCard(heading, { fate, proof: this.#proofs.of(rule), warnings: rule.warnings });
    });
    byId("cards").replaceChildren(...cards);
    byId("cards").classList.toggle("stale", !this.#isListed);
    const marked = this.#isListed ? this.#rules : [];
    this.#editor.showMarks(new Map(marked.map((rule) => [rule.line, toneOfProof(this.#proofs.of(rule))])));
    this.#showCardAtCaret();

    const hasFired = (/** @type {RuleView} */ rule) =>
      this.#functions.some(({ report }) => report.rules[rule.reported_as]?.rewrites > 0);
    const wrong = this.#rules.filter((rule) => this.#proofs.of(rule)?.verdict.refuted && hasFired(rule));
    const warnings = wrong.map(({ name }) =>
      notice(`This output may be wrong: the refuted rule ${name} fired.`, "bad"),
    );
    showNotices("refuted", warnings);
  }

  #showCardAtCaret() {
    const [pane, edited] = [byId("cards"), this.#ruleAtCaret()];
    for (const [index, card] of [...pane.children].entries()) {
      card.classList.toggle("current", this.#rules[index] === edited);
      if (this.#rules[index] === edited && !isInSight(card, pane)) {
        pane.scrollTop += card.getBoundingClientRect().top - pane.getBoundingClientRect().top;
      }
    }
  }
}
