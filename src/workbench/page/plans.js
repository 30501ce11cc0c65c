// The plans that each loop was offered, and why the winner won.

/** @type {(body: ?LoopBody) => string} */
function bodyText(body) {
  if (!body) return "–";
  /** @type {(count: number) => string} */
  const rounded = (count) => count.toLocaleString("en-US", { maximumFractionDigits: 1 });
  return `${rounded(body.runs)} × ${rounded(body.cycles)}, by ${body.bound}`;
}

/** @type {(plan: Entrant, winner: Entrant, open: () => void) => HTMLElement} */
function planRow(plan, winner, open) {
  const name = html("button", { class: "link", title: "Show it in the e-graph", click: open }, plan.description);
  const margin = plan.total !== null && winner.total !== null && signed(plan.total - winner.total);
  const cells = [
    name,
    bodyText(plan.hottest),
    plan.surcharge > 0 ? signed(plan.surcharge) : "–",
    plan.total === null ? badge(plan.objection ?? "", "doubt") : precisely(plan.total),
    plan.is_winner ? badge("winner", "good") : margin,
  ];
  return tableRow(cells, plan.is_winner ? "winner good" : "");
}

/** @type {(contest: Contest, classes: Classes) => HTMLElement} */
function contestSection({ line, plans, classes: statements, reason }, classes) {
  const rows = plans.map((plan, index) => planRow(plan, plans[0], () => focusOn(classes, statements[index])));
  return html(
    "section",
    { class: "contest" },
    html("header", {}, lineHeading(line, "A loop"), html("span", { class: "reason" }, reason)),
    figuresTable(["Plan", "Hottest loop: runs × cycles", "Scheduler adds", "Total", "Margin"], rows),
  );
}

/** @type {(line: ?number, otherwise: string) => HTMLElement} */
const lineHeading = (line, otherwise) =>
  html("h3", {}, line === null ? otherwise : html("button", { class: "link", "data-line": line }, `Line ${line}`));

/** @type {View} */
function plansView({ current: { picture, report }, classes }) {
  if (!picture?.contests.length || !classes) {
    const hint = report.loops.length > 0 ? " The summary says why." : "";
    return [emptyView(`No loop of this function has plans to choose from.${hint}`)];
  }
  /** @type {(contest: Contest) => number} */
  const cyclesOf = ({ line }) => report.loops.find((loop) => loop.line === line)?.cost?.cycles ?? 0;
  const contests = picture.contests.toSorted((a, b) => cyclesOf(b) - cyclesOf(a));
  const note = `A total is the whole function's objective with that plan, which also counts rare paths and code size. \
The scheduler estimates the output at ${counted(report.after.cycles, "cycle")}.`;
  return [
    html("div", { class: "toolbar muted" }, note),
    html("div", { class: "scroll" }, ...contests.map((contest) => contestSection(contest, classes))),
  ];
}
