// One card for each of the user's rules: whether it is right, and what it did or why it did nothing.

/** @type {(proof?: ?Proof) => string} */
const toneOfProof = (proof) => (!proof ? "" : proof.verdict.refuted ? "bad" : proof.verdict.proven ? "good" : "doubt");

/** @type {(counterexample: Counterexample) => HTMLElement} */
function counterexampleTable({ inputs, left, right }) {
  /** @type {(name: string, value: string, tone?: string) => HTMLElement} */
  const row = (name, value, tone = "") => html("tr", { class: tone }, html("th", {}, name), html("td", {}, value));
  const rows = [
    ...inputs.map(([name, value]) => row(name, value)),
    row("left", left, "good"),
    row("right", right, "bad"),
  ];
  return html("table", { class: "counterexample" }, ...rows);
}

/** @type {(sentence?: string) => string[]} What comes before the first colon, and after it. */
const headAndRest = (sentence) => sentence?.match(/^([^:]*):?\s*(.*)$/s)?.slice(1) ?? [];

/**
 * @param {HTMLElement} heading
 * @param {{fate?: Fate, proof?: ?Proof, warnings?: string[]}} findings `proof` is null while it is being worked on.
 */
function ruleCard(heading, { fate, proof, warnings = [] }) {
  const refuted = proof?.verdict.refuted;
  const [[verdict, reason], [outcome, cause]] = [headAndRest(proof?.text), headAndRest(fate?.text)];
  return html(
    "div",
    { class: "card" },
    heading,
    proof !== undefined && badge(verdict ?? "proving…", `verdict ${toneOfProof(proof)}`),
    fate && badge(outcome, `fate ${fate.is_used ? "yours" : "doubt"}`),
    ...warnings.map((warning) => html("p", { class: "warning doubt" }, ...withCode(warning))),
    reason && html("p", {}, ...withCode(refuted ? `Counterexample: ${refuted.failure}` : reason)),
    refuted ? counterexampleTable(refuted) : cause && html("p", { class: "cause" }, ...withCode(cause)),
  );
}
