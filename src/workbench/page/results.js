// The right half of the page, which the workbench and the report share.

/**
 * One run, and what has arrived about it since.
 * @typedef {object} Shown
 * @property {Analysis} analysis
 * @property {string} fp
 * @property {PageSource} fetchPage
 * @property {FunctionView[]} baseline The functions without the user's rules.
 * @property {Outline[]} advised The functions with their summaries in full.
 */

class Results {
  /** @type {?Shown} */
  #shown = null;
  /** @type {Set<string>} */
  #yours = new Set();
  /** @type {WeakMap<Picture, Classes>} */
  #classes = new WeakMap();
  /** Counts the drawings, so that a slow one cannot replace a later one. */
  #drawings = 0;
  /** The function and the view that are on the screen. */
  #drawn = "";
  #views;

  /** @param {Record<string, View>} moreViews */
  constructor(moreViews) {
    /** @type {Record<string, View>} */
    const views = { code: codeView, plans: plansView, graph: graphView, schedule: scheduleView, growth: growthView };
    this.#views = new Map(Object.entries({ ...views, ...moreViews }));
    this.#connectTabs();
    byId("summary").after(splitter("summary", "horizontal"));
    byId("sources").after(splitter("sources", "vertical"));
    const functions = selectById("function");
    functions.addEventListener("change", () => place.go({ function: functions.value, ...atLine("") }));
    byId("results").addEventListener("click", (event) => {
      const line = /** @type {Element} */ (event.target).closest("[data-line]")?.getAttribute("data-line");
      if (line) place.go(atLine(line));
    });
    place.listen((changed) => this.#follow(changed));
    this.#draw();
  }

  get current() {
    const functions = this.#shown?.analysis.functions ?? [];
    const named = functions.find(({ report }) => report.name === place.now.function);
    return named ?? functions.find(({ report }) => report.changed) ?? functions.at(0);
  }

  /** @param {Shown} shown */
  show(shown) {
    this.#shown = shown;
    const { functions, warnings } = shown.analysis;
    const options = functions.map(({ report: { name } }) => html("option", { value: name }, `@${name}`));
    selectById("function").replaceChildren(...options);
    showNotices("warnings", [...runawayNotices(functions), ...warnings.map((text) => notice(text, "doubt"))]);
    this.#draw();
  }

  /** @param {FunctionView[]} baseline */
  showBaseline(baseline) {
    if (!this.#shown) return;
    this.#shown.baseline = baseline;
    this.#drawSummary();
    if (this.#viewName === "code") this.#drawView();
  }

  /** @param {Outline[]} advised */
  showAdvice(advised) {
    if (!this.#shown) return;
    this.#shown.advised = advised;
    this.#drawSummary();
  }

  /** @param {string[]} names The user's rules, for the next drawing to point out. */
  set yours(names) {
    const isSame = names.length === this.#yours.size && names.every((name) => this.#yours.has(name));
    this.#yours = new Set(names);
    if (!isSame && ["graph", "growth"].includes(this.#viewName)) this.#drawView();
  }

  get #viewName() {
    return this.#views.has(place.now.view) ? place.now.view : "code";
  }

  #connectTabs() {
    const names = [...this.#views.keys()];
    byId("tab-variants").hidden = !this.#views.has("variants");
    for (const [index, name] of names.entries()) {
      byId(`tab-${name}`).addEventListener("click", () => place.go({ view: name }));
      byId(`tab-${name}`).addEventListener("keydown", (event) => {
        const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
        if (!step || event.altKey) return;
        const view = names[(index + step + names.length) % names.length];
        place.go({ view });
        byId(`tab-${view}`).focus();
      });
    }
  }

  /** @param {Set<string>} changed */
  #follow(changed) {
    const movesFocus = this.#viewName === "graph" && ["line", "value", "from"].some((name) => changed.has(name));
    if (changed.has("function")) this.#draw();
    else if (changed.has("view") || movesFocus) this.#drawView();
    markSelection(byId("results"));
  }

  /** @returns {?Scene} */
  #scene() {
    const { current } = this;
    if (!this.#shown || !current) return null;
    const { analysis, fp, fetchPage, baseline } = this.#shown;
    const { picture } = current;
    if (picture && !this.#classes.has(picture)) this.#classes.set(picture, new Classes(picture, fetchPage));
    return {
      analysis,
      fp,
      current,
      classes: (picture && this.#classes.get(picture)) ?? null,
      baseline: baseline.find(({ report }) => report.name === current.report.name) ?? null,
      yours: this.#yours,
      redraw: () => this.#drawView(),
    };
  }

  #draw() {
    selectById("function").value = this.current?.report.name ?? "";
    this.#drawSummary();
    this.#drawView();
  }

  #drawSummary() {
    const scene = this.#scene();
    const advised = this.#shown?.advised.find(({ name }) => name === scene?.current.report.name);
    const summary = advised?.summary ?? scene?.current.summary;
    byId("tiles").replaceChildren(...(scene ? summaryTiles(scene) : []));
    byId("summary").replaceChildren(...(summary ? summaryLines(summary) : []));
    const dearest = byId("summary").querySelector(".ranked");
    if (dearest && !isInSight(dearest, byId("summary"))) scrollToMiddle(dearest, byId("summary"));
    markSelection(byId("summary"));
  }

  async #drawView() {
    const [root, name, scene, number] = [byId("view"), this.#viewName, this.#scene(), ++this.#drawings];
    for (const other of this.#views.keys()) {
      byId(`tab-${other}`).ariaSelected = String(other === name);
      byId(`tab-${other}`).tabIndex = other === name ? 0 : -1;
    }
    root.ariaBusy = "true";
    const view = /** @type {View} */ (this.#views.get(name));
    let elements = [emptyView(this.#shown ? "The module defines no function." : "No result yet.")];
    try {
      if (scene) elements = await view(scene);
    } catch (/** @type {any} */ error) {
      if (number === this.#drawings) replaceView(root, [emptyView(error.message)], false);
      if (!(error instanceof RequestError)) throw error;
      return;
    }
    if (number !== this.#drawings) return;
    const drawn = `${name} ${scene?.current.report.name}`;
    replaceView(root, elements, drawn === this.#drawn && name !== "graph");
    this.#drawn = drawn;
  }
}

/**
 * Keeps the keyboard's place, and the scroll positions if the view is the same one afresh.
 * @type {(root: HTMLElement, elements: HTMLElement[], keepsScroll: boolean) => void}
 */
function replaceView(root, elements, keepsScroll) {
  const active = root.contains(document.activeElement) ? document.activeElement : null;
  const positions = keepsScroll ? [...root.querySelectorAll(".scroll")].map((pane) => pane.scrollTop) : [];
  root.replaceChildren(...elements);
  root.ariaBusy = "false";
  if (keepsScroll) root.querySelectorAll(".scroll").forEach((pane, index) => (pane.scrollTop = positions[index] ?? 0));
  if (active) {
    const like = active.matches("select") ? root.querySelector("select") : document.getElementById(active.id);
    (like ?? root.querySelector(".box.focus"))?.focus({ preventScroll: true });
  }
  markSelection(root);
}

/** @type {(element: Element, pane: Element) => boolean} */
function isInSight(element, pane) {
  const [inner, outer] = [element.getBoundingClientRect(), pane.getBoundingClientRect()];
  return inner.top >= outer.top && inner.bottom <= outer.bottom;
}

/** @type {(element: Element, pane: Element) => void} */
function scrollToMiddle(element, pane) {
  pane.scrollTop += element.getBoundingClientRect().top - pane.getBoundingClientRect().top - pane.clientHeight / 3;
}

/**
 * Marks all that comes from the selected line, and scrolls each pane that has none of it in sight.
 * @type {(root: HTMLElement) => void}
 */
function markSelection(root) {
  const selector = `[data-line="${Number(place.now.line)}"]`;
  root.querySelectorAll(".selected").forEach((element) => element.classList.remove("selected"));
  root.querySelectorAll(selector).forEach((element) => element.classList.add("selected"));
  for (const pane of root.querySelectorAll(".scroll")) {
    const selected = [...pane.querySelectorAll(selector)];
    if (selected.length > 0 && !selected.some((element) => isInSight(element, pane))) scrollToMiddle(selected[0], pane);
  }
}
