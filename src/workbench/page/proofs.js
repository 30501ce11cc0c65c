// Proves the rules in the editor, one at a time. A verdict is kept for as long as its rule and the model are the same.

class Proofs {
  /** @type {Map<string, Proof>} */
  #known = new Map();
  #lane = new Lane("prove");
  /** @type {{text: string, rules: RuleView[]}} */
  #wanted = { text: "", rules: [] };
  /** @type {string | undefined} */
  #keyInHand;
  /** @type {?string} */
  #model = null;
  #onVerdict;

  /** @param {() => void} onVerdict */
  constructor(onVerdict) {
    this.#onVerdict = onVerdict;
  }

  /** @param {RuleView} rule */
  of(rule) {
    return this.#known.get(rule.key) ?? null;
  }

  /**
   * The rule at the caret goes first, so that a hard proof elsewhere does not hold it up.
   * @param {string} text
   * @param {RuleView[]} rules
   * @param {number} caretLine
   * @param {?string} model Null while the input has errors.
   */
  want(text, rules, caretLine, model) {
    if (model && model !== this.#model) {
      this.#model = model;
      this.#keyInHand = undefined;
      this.#known.clear();
    }
    const edited = rules.findLast(({ line }) => line <= caretLine);
    this.#wanted = { text, rules: edited ? [edited, ...rules] : rules };
    this.#next();
  }

  async #next() {
    const rule = this.#wanted.rules.find(({ key }) => !this.#known.has(key));
    if (rule?.key === this.#keyInHand) return;
    this.#keyInHand = rule?.key;
    // With nothing left to prove, a request for no rule still ends the stale proof.
    const asked = this.#lane.ask({ rules: rule ? this.#wanted.text : "", name: rule?.name ?? "", model: this.#model });
    const proof = await asked.catch((error) => ({ text: `not checked: ${error.message}`, verdict: {} }));
    if (!proof || !rule) return;
    this.#keyInHand = undefined;
    this.#known.set(rule.key, proof);
    this.#onVerdict();
    this.#next();
  }
}
