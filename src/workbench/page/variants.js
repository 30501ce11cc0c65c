// The figures for each target and each --fp mode, side by side. Each takes a run, so they are made while they are looked at.

const FP_MODES = ["exact", "flush", "fast", "block"];

/** @typedef {{outlines?: Outline[], failure?: string}} Variant */

class Variants {
  /** @type {Map<string, Variant>} */
  #known = new Map();
  /** The key of the one that is being worked out. */
  #inHand = "";
  #estimate;
  #cost;

  /**
   * @param {(target: string, fp: string) => Promise<?Outline[]>} estimate Gives null if it was cancelled.
   * @param {?string} cost What `--cost` named.
   */
  constructor(estimate, cost) {
    this.#estimate = estimate;
    this.#cost = cost;
  }

  /** For when a text has changed. */
  clear() {
    this.#known = new Map();
    this.#inHand = "";
  }

  /** @type {View} */
  view(scene) {
    const { analysis, fp: shownMode } = scene;
    // The empty name stands for the session's own model.
    const hasOwnModel = this.#cost !== null && !analysis.targets.includes(this.#cost);
    const targets = hasOwnModel ? ["", ...analysis.targets] : analysis.targets;
    const shownTarget = place.now.target || (hasOwnModel ? "" : analysis.model);
    this.#workOnNext(targets, scene.redraw);
    const rows = targets.map((target) => {
      const cells = FP_MODES.map((fp) => this.#cell(target, fp, scene, target === shownTarget && fp === shownMode));
      return tableRow([html("b", {}, target || this.#cost), ...cells]);
    });
    const table = figuresTable(["--cost", ...FP_MODES.map((fp) => `--fp ${fp}`)], rows);
    const note = "Estimated cycles of the output, with your rules. Choose a cell to switch to it.";
    return [html("div", { class: "toolbar muted" }, note), html("div", { class: "scroll variants" }, table)];
  }

  /**
   * @param {string} target
   * @param {string} fp
   * @param {Scene} scene
   * @param {boolean} isShown
   */
  #cell(target, fp, { current }, isShown) {
    const variant = this.#known.get(`${target} ${fp}`);
    const outline = variant?.outlines?.find(({ name }) => name === current.report.name);
    const attributes = {
      id: `variant-${target}-${fp}`,
      class: "variant",
      "aria-pressed": String(isShown),
      click: () => place.go({ target, fp }),
    };
    if (!variant) return html("button", attributes, html("small", {}, "working…"));
    if (!outline) return html("button", { ...attributes, title: variant.failure }, badge("no output", "doubt"));
    const { before, after } = outline;
    return html(
      "button",
      attributes,
      html("b", {}, grouped(after.cycles)),
      html("small", {}, `from ${grouped(before.cycles)}`),
      html("small", {}, `${counted(after.bytes, "byte")}, ${grouped(after.stack)} of stack`),
    );
  }

  /**
   * @param {string[]} targets
   * @param {() => void} redraw
   */
  async #workOnNext(targets, redraw) {
    const known = this.#known;
    const pairs = targets.flatMap((target) => FP_MODES.map((fp) => [target, fp]));
    const pair = pairs.find((each) => !known.has(each.join(" ")));
    if (!pair || this.#inHand) return;
    this.#inHand = pair.join(" ");
    const variant = await this.#estimate(pair[0], pair[1]).then(
      (outlines) => outlines && { outlines },
      (error) => ({ failure: error.message }),
    );
    if (known !== this.#known) return;
    this.#inHand = "";
    if (variant) known.set(pair.join(" "), variant);
    if (place.now.view === "variants") redraw();
  }
}
