// Proves the rules in the editor, one at a time. A verdict is kept for as long as its rule and the model are the same.

class Proofs {
  /** The milliseconds that a proof may keep others waiting, on its first and second turn. The third has no limit. */
  static TURNS = [1000, 5000];

  /** @type {Map<string, Proof>} */
  #known = new Map();
  /** @type {Map<string, Proof>} The requests that failed. They are made again after the next edit. */
  #failed = new Map();
  /** @type {Map<string, number>} How often each rule has had to give way. */
  #turns = new Map();
  #lane = new Lane("prove");
  /** @type {{text: string, rules: RuleView[]}} */
  #wanted = { text: "", rules: [] };
  /** @type {string | undefined} */
  #keyInHand;
  #timer = 0;
  #target;
  #onVerdict;

  /**
   * @param {?string} target
   * @param {() => void} onVerdict
   */
  constructor(target, onVerdict) {
    this.#target = target;
    this.#onVerdict = onVerdict;
  }

  /** @param {RuleView} rule */
  of(rule) {
    return this.#known.get(rule.key) ?? this.#failed.get(rule.key) ?? null;
  }

  /** @param {?string} target The built-in model that judges the rules, or null for the session's own. */
  judgeOn(target) {
    if (target === this.#target) return;
    this.#target = target;
    this.#keyInHand = undefined;
    [this.#known, this.#failed, this.#turns].forEach((map) => map.clear());
    this.#onVerdict();
    this.#next();
  }

  /**
   * @param {string} text
   * @param {RuleView[]} rules The most urgent first.
   */
  want(text, rules) {
    this.#wanted = { text, rules };
    this.#failed.clear();
    this.#next();
  }

  /** @param {RuleView} rule */
  #turnsOf(rule) {
    return this.#turns.get(rule.key) ?? 0;
  }

  async #next() {
    const open = this.#wanted.rules.filter((rule) => !this.of(rule));
    const [rule, ...waiting] = open.sort((a, b) => this.#turnsOf(a) - this.#turnsOf(b));
    clearTimeout(this.#timer);
    if (!rule) {
      this.#keyInHand = undefined;
      this.#lane.cancel();
      return;
    }
    const limit = Proofs.TURNS[this.#turnsOf(rule)];
    if (limit && waiting.length > 0) this.#timer = setTimeout(() => this.#giveWay(rule), limit);
    if (rule.key === this.#keyInHand) return;
    this.#keyInHand = rule.key;
    try {
      const proof = await this.#lane.ask({ rules: this.#wanted.text, name: rule.name, target: this.#target });
      if (!proof) return;
      this.#known.set(rule.key, proof);
    } catch (/** @type {any} */ error) {
      this.#failed.set(rule.key, { text: `not checked: ${error.message}`, verdict: {} });
    }
    this.#keyInHand = undefined;
    this.#onVerdict();
    this.#next();
  }

  /** @param {RuleView} rule */
  #giveWay(rule) {
    this.#turns.set(rule.key, this.#turnsOf(rule) + 1);
    this.#next();
  }
}
