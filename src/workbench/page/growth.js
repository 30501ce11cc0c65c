// What each rule and each phase added to the e-graph.

/** @type {(headings: string[], rows: Child[][]) => HTMLElement} */
function figuresTable(headings, rows) {
  const head = html("tr", {}, ...headings.map((heading) => html("th", {}, heading)));
  const body = rows.map((cells) => html("tr", {}, ...cells.map((cell) => html("td", {}, cell))));
  return html("table", { class: "figures" }, head, ...body);
}

/** @type {(scene: Scene) => HTMLElement[]} */
function growthView({ current: { report }, yours }) {
  if (report.phases.length === 0) return [emptyView("This function has no finished search to show.")];
  const rules = Object.entries(report.rules).sort(([, a], [, b]) => b.nodes - a.nodes);
  const ruleRows = rules.map(([name, { nodes, rewrites, matches, refusals }]) => [
    html(
      "span",
      {},
      html("code", {}, name),
      yours.has(name) && badge("yours", "yours"),
      report.rules_used.includes(name) && badge("in the output", "good"),
    ),
    meter(nodes / rules[0][1].nodes, yours.has(name) ? "yours" : ""),
    grouped(nodes),
    grouped(rewrites),
    // A rule written in Rust has no pattern, and so no count of matches.
    ...[matches, refusals].map((count) => (matches > 0 ? grouped(count) : "–")),
  ]);
  const largest = Math.max(...report.phases.map((phase) => phase.nodes));
  const phaseRows = report.phases.map(({ name, nodes, classes, seconds }) => [
    name,
    meter(nodes / largest),
    grouped(nodes),
    grouped(classes),
    `${(seconds * 1000).toFixed(1)} ms`,
  ]);
  const byRule = figuresTable(["Rule", "", "Nodes added", "Rewrites", "Matches", "Failed conditions"], ruleRows);
  const byPhase = figuresTable(["Phase", "", "Nodes at its end", "Classes", "Time"], phaseRows);
  return [html("div", { class: "scroll" }, byRule, byPhase)];
}
