// Turns edits into requests, and answers into what the page shows.

/** @typedef {{ir: string, kernel: ?Content, rules: string, fp: string, target: ?string, function: ?string}} Edit */
/** @typedef {{ir?: string, provenance?: string, problems?: Problem[], failure?: ?string}} Compilation */

class Workbench {
  /** The pause in typing, in milliseconds, after which an edit is sent. */
  static PAUSE = 150;
  /** How long a result may take, in milliseconds, before the greedy one is fetched to show meanwhile. */
  static PATIENCE = 200;

  #lanes = {
    compilation: new Lane("compile"),
    analysis: new Lane("analyze"),
    preview: new Lane("preview"),
    comparison: new Lane("compare"),
    advice: new Lane("advise"),
  };
  #variantLanes = { compilation: new Lane("compile", "compile-variant"), estimate: new Lane("estimate") };
  #refutation = new Lane("refute");
  /** @type {?string | undefined} The target on which the loaded rules have been sampled. */
  #refutedOn;
  /** @type {Map<?string, Compilation>} Of the input as it is now, by target. */
  #compilations = new Map();
  /** @type {FunctionView[]} The result without the editor's rules, which holds for as long as only they change. */
  #baseline = [];
  /** @type {?string} The function whose e-graph is asked for in full. */
  #wholeFunction = null;
  /** Numbers the runs, whose e-graphs the server keeps. */
  #runs = 0;
  /** Counts the changes, so that the work for an older one ends at its next step. */
  #changes = 0;
  #timer = 0;
  #start;
  #variants;
  #results;
  #input;
  #rules;

  /** @param {WorkbenchStart} start */
  constructor(start) {
    const drafts = new DraftStore(start.drafts);
    this.#start = start;
    this.#variants = new Variants((target, fp) => this.#estimate(target || null, fp), start.cost);
    this.#results = new Results({ variants: (scene) => this.#variants.view(scene) });
    byId("input-panel").after(splitter("input", "horizontal"));
    this.#input = new InputPane(start, drafts, () => {
      this.#compilations.clear();
      this.#baseline = [];
      this.#textChanged();
    });
    this.#rules = new RulesPane(start, drafts, () => this.#textChanged());
    new Discoverer(
      (lane) => this.#compiledEdit(this.#target, this.#fp, lane),
      (text) => this.#rules.append(text),
    );
    this.#connectSettings();
    addEventListener("pagehide", () => post("close", {}, { keepalive: true }).catch(() => null));
    // The server has dropped the e-graphs of a page that the browser brings back from its cache.
    addEventListener("pageshow", (event) => event.persisted && this.#changed());
    this.#changed();
  }

  get #fp() {
    return FP_MODES.includes(place.now.fp) ? place.now.fp : this.#start.fp;
  }

  /** Null for the session's own model. */
  get #target() {
    return this.#start.targets.includes(place.now.target) ? place.now.target : null;
  }

  #connectSettings() {
    const [fp, target] = [selectById("fp"), selectById("target")];
    fp.append(...FP_MODES.map((mode) => html("option", {}, mode)));
    target.append(html("option", { value: "" }, this.#start.cost ?? "by the triple"));
    target.append(...this.#start.targets.map((name) => html("option", {}, name)));
    const showSettings = () => ([fp.value, target.value] = [this.#fp, this.#target ?? ""]);
    showSettings();
    fp.addEventListener("change", () => place.go({ fp: fp.value }));
    target.addEventListener("change", () => place.go({ target: target.value }));
    place.listen((changed) => {
      if (changed.has("fp") || changed.has("target")) {
        showSettings();
        this.#baseline = [];
        this.#changed();
      } else if (changed.has("function")) {
        this.#completeGraph();
      }
    });
  }

  #textChanged() {
    Object.values(this.#variantLanes).forEach((lane) => lane.cancel());
    this.#variants.clear();
    this.#changed();
  }

  #changed() {
    const change = ++this.#changes;
    Object.values(this.#lanes).forEach((lane) => lane.cancel());
    byId("results").classList.add("stale");
    this.#rules.showFates(null);
    this.#showStatus("working", "Optimizing…");
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.#run(change).catch((error) => this.#failed(error)), Workbench.PAUSE);
  }

  /**
   * @param {"working" | "shown" | "done" | "failed"} state It is `shown` while the fates and the advice are to come.
   * @param {string} text
   */
  #showStatus(state, text) {
    document.body.dataset.state = state;
    byId("status").textContent = text;
  }

  /** @param {Error} error */
  #failed(error) {
    if (!(error instanceof RequestError)) throw error;
    this.#dropPreview();
    if (document.body.dataset.state === "shown") this.#showStatus("failed", "Incomplete result");
    else this.#showNoResult("No result");
    showNotices("failure", [notice(error.message, "bad")]);
  }

  /** @param {number} change */
  async #run(change) {
    const began = performance.now();
    const listed = this.#rules.list().then(() => (this.#results.yours = this.#rules.names));
    const [analyzed] = await Promise.all([this.#analyze(), listed]);
    if (!analyzed || change !== this.#changes) return;
    const took = `Done in ${((performance.now() - began) / 1000).toFixed(2)} s`;
    const { edit, isLegal } = analyzed;
    this.#showStatus("shown", isLegal ? `${took}; trying other modes…` : "Errors");
    if (this.#rules.names.length > 0) await this.#compare(edit);
    if (isLegal && change === this.#changes) await this.#advise(edit);
    if (change !== this.#changes) return;
    this.#showStatus(isLegal ? "done" : "failed", isLegal ? took : "Errors");
    this.#completeGraph();
  }

  /**
   * Compiles the input first, if it is not LLVM text.
   * @param {?string} target
   * @param {string} fp
   * @param {Lane} lane
   * @returns {Promise<?(Compilation & {edit?: Edit})>} Null if it was cancelled.
   */
  async #editFor(target, fp, lane) {
    const { content } = this.#input;
    const kernel = content.language === "ir" ? null : content;
    /** @type {?Compilation} */
    let compilation = kernel ? (this.#compilations.get(target) ?? null) : { ir: content.text };
    compilation ??= await lane.ask({ kernel, language: content.language, target });
    if (compilation?.ir === undefined) return compilation;
    if (kernel) this.#compilations.set(target, compilation);
    const edit = { ir: compilation.ir, kernel, rules: this.#rules.text, fp, target, function: this.#wholeFunction };
    return { ...compilation, edit };
  }

  /** @returns {Promise<?{edit: Edit, isLegal: boolean}>} Null if there is nothing to show. */
  async #analyze() {
    const compilation = await this.#editFor(this.#target, this.#fp, this.#lanes.compilation);
    if (!compilation) return null;
    const { edit, provenance, problems = [], failure = null } = compilation;
    showNotices("compiler", provenance ? [notice(provenance, "provenance")] : []);
    if (!edit) return this.#showErrors(problems, failure);

    const [previewRun, run] = [++this.#runs, ++this.#runs];
    this.#timer = setTimeout(() => this.#preview(edit, previewRun), Workbench.PATIENCE);
    /** @type {?Analysis} */
    const analysis = await this.#lanes.analysis.ask({ ...edit, run });
    if (!analysis) return null;
    this.#dropPreview();
    const isLegal = !analysis.failure && analysis.input_problems.length + analysis.rule_problems.length === 0;
    // The last good result stays in sight, dimmed, while a text does not parse.
    if (!isLegal && analysis.functions.length === 0) return this.#showErrors(analysis.input_problems, analysis.failure);
    this.#show(analysis, edit, run);
    return { edit, isLegal };
  }

  /**
   * @param {Problem[]} problems
   * @param {?string} failure
   */
  #showErrors(problems, failure) {
    this.#showProblems(problems, failure);
    this.#showNoResult("Errors");
    return null;
  }

  /**
   * A preview may be on the screen. It was never checked, so it must not pass for the result.
   * @param {string} status
   */
  #showNoResult(status) {
    byId("results").classList.add("stale");
    this.#showStatus("failed", status);
  }

  /**
   * @param {Problem[]} problems
   * @param {?string} failure
   */
  #showProblems(problems, failure) {
    this.#input.showProblems(problems);
    showNotices("failure", failure ? [notice(failure, "bad")] : []);
  }

  /**
   * @param {Analysis} analysis
   * @param {Edit} edit
   * @param {number} run
   */
  #show(analysis, { fp, target }, run) {
    const judge = target ?? (this.#start.cost === null ? analysis.model : null);
    const baseline = this.#rules.names.length > 0 ? this.#baseline : [];
    byId("results").classList.remove("stale");
    this.#showProblems(analysis.input_problems, analysis.failure);
    this.#results.show({ analysis, fp, fetchPage: (page) => post("classes", { run, page }), baseline, advised: [] });
    this.#rules.showRun(analysis.functions, judge);
    if (this.#start.cost === null)
      selectById("target").options[0].text = target ? "by the triple" : `${analysis.model}, by the triple`;
    if (this.#start.has_loaded_rules && judge !== this.#refutedOn) this.#refuteLoadedRules(judge);
  }

  /**
   * @param {Edit} edit
   * @param {number} run
   */
  async #preview(edit, run) {
    // The full analysis reports whatever goes wrong.
    /** @type {?Analysis} */
    const analysis = await this.#lanes.preview.ask({ ...edit, run }).catch(() => null);
    if (!analysis?.functions.length) return;
    this.#showStatus("working", "Greedy result; the solver is still at work…");
    this.#show(analysis, edit, run);
  }

  #dropPreview() {
    clearTimeout(this.#timer);
    this.#lanes.preview.cancel();
  }

  /** @param {Edit} edit */
  async #compare(edit) {
    /** @type {?Comparison} */
    const comparison = await this.#lanes.comparison.ask(edit);
    if (!comparison) return;
    this.#baseline = comparison.baseline;
    this.#results.showBaseline(comparison.baseline);
    this.#rules.showFates(comparison.fates);
  }

  /** @param {Edit} edit */
  async #advise(edit) {
    /** @type {?Outline[]} */
    const advised = await this.#lanes.advice.ask(edit);
    if (advised) this.#results.showAdvice(advised);
  }

  /**
   * @param {?string} target
   * @param {string} fp
   * @returns {Promise<?Outline[]>}
   */
  async #estimate(target, fp) {
    const edit = await this.#compiledEdit(target, fp, this.#variantLanes.compilation);
    return edit && this.#variantLanes.estimate.ask(edit);
  }

  /**
   * Throws if the input does not compile.
   * @param {?string} target
   * @param {string} fp
   * @param {Lane} lane
   * @returns {Promise<?Edit>} Null if it was cancelled.
   */
  async #compiledEdit(target, fp, lane) {
    const compilation = await this.#editFor(target, fp, lane);
    if (!compilation) return null;
    if (!compilation.edit) throw new RequestError(compilation.failure ?? compilation.problems?.[0].message ?? "");
    return compilation.edit;
  }

  /** @param {?string} target */
  async #refuteLoadedRules(target) {
    this.#refutedOn = target;
    /** @type {?string[]} */
    const refutations = await this.#refutation.ask({ target }).catch(() => {
      this.#refutedOn = undefined;
      return null;
    });
    if (refutations)
      showNotices(
        "loaded",
        refutations.map((text) => notice(`This output may be wrong. ${text}`, "bad")),
      );
  }

  /** The functions of a huge module share a bound on their classes, from which one at a time is exempt. */
  #completeGraph() {
    const { current } = this.#results;
    if (!current?.picture?.is_partial || current.report.name === this.#wholeFunction) return;
    this.#wholeFunction = current.report.name;
    this.#changed();
  }
}
