// What each rule and each phase added to the e-graph.

/** @type {(report: FunctionReport, yours: Set<string>) => HTMLElement} */
function growthByRule(report, yours) {
  const rules = Object.entries(report.rules).sort(([, a], [, b]) => b.nodes_caused - a.nodes_caused);
  // A runaway in a vector loop would stand below the vectorizer, which led to all that it rewrote.
  rules.sort(([a], [b]) => Number(b === report.runaway) - Number(a === report.runaway));
  const most = Math.max(...rules.map(([, stats]) => stats.nodes_caused));
  const rows = rules.map(([name, { nodes, nodes_caused: caused, rewrites, matches, refusals }]) => {
    const title = html(
      "span",
      {},
      html("code", {}, name),
      yours.has(name) && badge("yours", "yours"),
      name === report.runaway && badge("runs away", "bad"),
      report.rules_used.includes(name) && badge("in the output", "good"),
    );
    // A rule written in Rust has no pattern, and so no count of matches.
    const ofPattern = [matches, refusals].map((count) => (matches > 0 ? grouped(count) : "–"));
    const bar = meter(caused / most, yours.has(name) ? "yours" : "");
    return tableRow([title, bar, grouped(caused), grouped(nodes), grouped(rewrites), ...ofPattern]);
  });
  return figuresTable(["Rule", "", "Nodes it led to", "Its own", "Rewrites", "Matches", "Refused"], rows);
}

/** @type {(phases: Phase[]) => HTMLElement} */
function growthByPhase(phases) {
  const largest = Math.max(...phases.map((phase) => phase.nodes));
  const rows = phases.map(({ name, nodes, classes, seconds }) =>
    tableRow([name, meter(nodes / largest), grouped(nodes), grouped(classes), `${(seconds * 1000).toFixed(1)} ms`]),
  );
  return figuresTable(["Phase", "", "Nodes at its end", "Classes", "Time"], rows);
}

/** @type {View} */
function growthView({ current: { report }, yours }) {
  if (report.phases.length === 0) return [emptyView("This function has no finished search to show.")];
  const note = "A rule is charged with its own nodes, and with all that other rules went on to make from them.";
  return [
    html("div", { class: "toolbar muted" }, note),
    html("div", { class: "scroll growth" }, growthByRule(report, yours), growthByPhase(report.phases)),
  ];
}
