// Turns edits into requests, and answers into what the page shows.

class Workbench {
  /** The pause in typing, in milliseconds, after which an edit is sent. */
  static PAUSE = 150;
  /** How long a result may take, in milliseconds, before the greedy one is fetched to show meanwhile. */
  static PATIENCE = 200;

  #results = new Results();
  #proofs = new Proofs(() => this.#showVerdicts());
  #lanes = { analysis: new Lane("analyze"), preview: new Lane("preview"), comparison: new Lane("compare") };
  #fp = /** @type {HTMLSelectElement} */ (byId("fp"));
  /** @type {?Analysis} */
  #analysis = null;
  /** The last result without the editor's rules, which holds for as long as only they change. */
  #baseline = { ir: "", fp: "", functions: /** @type {FunctionView[]} */ ([]) };
  /** @type {Map<string, Fate>} */
  #fates = new Map();
  #timer = 0;
  #ir;
  #rules;

  /** @param {Start} start */
  constructor(start) {
    const onEdit = () => this.#edited();
    const onRuleEdit = () => {
      saver.edited();
      onEdit();
    };
    this.#ir = new Editor(byId("ir"), { label: "LLVM IR", text: start.ir.text, grammar: LLVM, onEdit });
    this.#rules = new Editor(byId("rules"), {
      label: "Rules",
      text: start.rules.text,
      grammar: RULES,
      onEdit: onRuleEdit,
    });
    const saver = new Saver(this.#rules, start);
    this.#ir.scrollTo(start.ir.text.split("\n").findIndex((line) => line.startsWith("define")) + 1);
    this.#fp.addEventListener("change", onEdit);
    byId("mode").textContent = "workbench";
    byId("ir-name").textContent = start.ir.name;
    byId("rules-name").textContent = start.rules.name;
    onEdit();
  }

  #edited() {
    Object.values(this.#lanes).forEach((lane) => lane.forget());
    byId("results").classList.add("stale");
    byId("status").textContent = "Optimizing…";
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.#analyze().catch((error) => this.#failed(error)), Workbench.PAUSE);
  }

  /** @param {Error} error */
  #failed(error) {
    this.#dropPreview();
    byId("status").textContent = "No result";
    this.#results.notify([{ text: error.message, tone: "bad" }]);
  }

  async #analyze() {
    const [ir, rules, fp, began] = [this.#ir.text, this.#rules.text, this.#fp.value, performance.now()];
    this.#timer = setTimeout(() => this.#preview({ ir, rules, fp }), Workbench.PATIENCE);
    /** @type {?Analysis} */
    const analysis = await this.#lanes.analysis.ask({ ir, rules, fp });
    if (!analysis) return;
    this.#dropPreview();
    this.#analysis = analysis;
    this.#fates.clear();
    this.#ir.showProblems(analysis.ir_problems);
    this.#rules.showProblems(analysis.rule_problems);
    this.#proofs.want(rules, analysis.rules, this.#rules.caretLine, analysis.model);
    this.#showVerdicts();
    const hasErrors = Boolean(analysis.failure) || analysis.ir_problems.length + analysis.rule_problems.length > 0;
    byId("status").textContent = hasErrors ? "Errors" : `Done in ${((performance.now() - began) / 1000).toFixed(2)} s`;
    // The last good result stays in sight, dimmed, while the text does not parse.
    if (hasErrors && analysis.functions.length === 0) return;
    byId("results").classList.remove("stale");

    const yours = analysis.rules.map(({ name }) => name);
    const isKnown = yours.length > 0 && this.#baseline.ir === ir && this.#baseline.fp === fp;
    this.#results.show(analysis, isKnown ? this.#baseline.functions : [], yours);
    /** @type {?Comparison} */
    const comparison = yours.length > 0 ? await this.#lanes.comparison.ask({ ir, rules, fp }) : null;
    if (!comparison) return;
    this.#baseline = { ir, fp, functions: comparison.baseline };
    this.#fates = new Map(Object.entries(comparison.fates));
    if (!isKnown) this.#results.show(analysis, comparison.baseline, yours);
    this.#showVerdicts();
  }

  /** @param {{ir: string, rules: string, fp: string}} edit */
  async #preview(edit) {
    // The full analysis reports whatever goes wrong.
    /** @type {?Analysis} */
    const analysis = await this.#lanes.preview.ask(edit).catch(() => null);
    if (!analysis?.functions.length) return;
    byId("status").textContent = "Greedy result; the solver is still at work…";
    byId("results").classList.remove("stale");
    const yours = analysis.rules.map(({ name }) => name);
    this.#results.show(analysis, [], yours);
  }

  #dropPreview() {
    clearTimeout(this.#timer);
    this.#lanes.preview.forget();
  }

  #showVerdicts() {
    if (!this.#analysis) return;
    const { rules, functions, warnings, failure } = this.#analysis;
    const cards = rules.map((rule) => {
      const heading = html("button", { click: () => this.#rules.goTo(rule.line) }, rule.name);
      return ruleCard(heading, this.#fates.get(rule.name), this.#proofs.of(rule));
    });
    byId("cards").replaceChildren(...cards);
    this.#rules.showMarks(new Map(rules.map((rule) => [rule.line, toneOfProof(this.#proofs.of(rule))])));
    const fired = rules.filter(({ name }) => functions.some(({ report }) => report.rules[name]?.rewrites > 0));
    const wrong = fired.filter((rule) => this.#proofs.of(rule)?.verdict.refuted);
    this.#results.notify([
      ...(failure ? [{ text: failure, tone: "bad" }] : []),
      ...wrong.map(({ name }) => ({
        text: `This output may be wrong: the refuted rule ${name} fired.`,
        tone: "bad",
      })),
      ...warnings.map((text) => ({ text, tone: "doubt" })),
    ]);
  }
}
