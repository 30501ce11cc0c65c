// The right half of the page, which the workbench and the report share.

class Results {
  static VIEWS = { code: codeView, graph: graphView, schedule: scheduleView, growth: growthView };

  /** @type {?Analysis} */
  #analysis = null;
  /** @type {FunctionView[]} */
  #baseline = [];
  /** @type {Set<string>} */
  #yours = new Set();
  #view = codeView;
  #functions = /** @type {HTMLSelectElement} */ (byId("function"));

  constructor() {
    for (const [name, view] of Object.entries(Results.VIEWS)) {
      byId(`tab-${name}`).addEventListener("click", () => {
        this.#view = view;
        this.#draw();
      });
    }
    this.#functions.addEventListener("change", () => this.#draw());
    this.#draw();
  }

  /**
   * @param {Analysis} analysis
   * @param {FunctionView[]} baseline
   * @param {string[]} yours
   */
  show(analysis, baseline, yours) {
    [this.#analysis, this.#baseline, this.#yours] = [analysis, baseline, new Set(yours)];
    const names = analysis.functions.map(({ report }) => report.name);
    const kept = names.indexOf(this.#functions.value);
    this.#functions.replaceChildren(...names.map((name) => html("option", { value: name }, `@${name}`)));
    const firstChanged = analysis.functions.findIndex(({ report }) => report.changed);
    this.#functions.selectedIndex = kept >= 0 ? kept : Math.max(firstChanged, 0);
    byId("model").textContent = analysis.model && `--cost ${analysis.model}`;
    this.#draw();
  }

  /** @param {{text: string, tone: string}[]} notices */
  notify(notices) {
    byId("notices").replaceChildren(...notices.map(({ text, tone }) => html("div", { class: `notice ${tone}` }, text)));
  }

  #draw() {
    for (const [name, view] of Object.entries(Results.VIEWS)) {
      byId(`tab-${name}`).ariaSelected = String(view === this.#view);
    }
    const current = this.#analysis?.functions[this.#functions.selectedIndex];
    if (!this.#analysis || !current) {
      byId("summary").replaceChildren();
      byId("view").replaceChildren(emptyView(this.#analysis ? "The module defines no function." : "No result yet."));
      return;
    }
    const baseline = this.#baseline.find(({ report }) => report.name === current.report.name) ?? null;
    const scene = { current, baseline, yours: this.#yours };
    byId("summary").replaceChildren(...summaryView(scene));
    byId("view").replaceChildren(...this.#view(scene, () => this.#draw()));
  }
}
