// The figures and the summary above the views.

/** @type {(id: string, title: string, from: ?number, to: number | string, note: string, tone?: string) => HTMLElement} */
function tile(id, title, from, to, note, tone = "") {
  const figure = html("b", {}, from !== null && html("span", {}, `${grouped(from)} → `), to.toLocaleString("en-US"));
  return html("div", { id, class: `tile ${tone}` }, html("small", {}, title), figure, html("small", {}, note));
}

/** @type {(id: string, title: string, from: number, to: number) => HTMLElement} */
function cyclesTile(id, title, from, to) {
  if (from === to) return tile(id, title, null, to, "no change");
  const [ratio, word, tone] = to < from ? [from / to, "faster", "good"] : [to / from, "slower", "doubt"];
  const times = `${ratio.toLocaleString("en-US", { maximumSignificantDigits: 3 })}× ${word}`;
  return tile(id, title, from, to, Number.isFinite(ratio) ? times : word, tone);
}

/** @type {(report: FunctionReport) => HTMLElement} */
function searchTile(report) {
  const last = report.phases.at(-1);
  if (!last) return tile("search", "E-graph", null, "none", "the function was left alone");
  const isSaturated = report.saturation === "saturated";
  const gap = (1 - report.lower_bound / report.cost_after) * 100;
  const bound = report.lower_bound > 0 ? `optimality gap ${Math.ceil(gap)}%` : "not proven optimal";
  const ending = report.runaway
    ? `${report.runaway} ran away`
    : `stopped by the ${report.saturation.replace("-", " ")}`;
  const note = isSaturated ? `saturated, ${report.optimal ? "optimal" : bound}` : ending;
  return tile("search", "E-graph", null, counted(last.nodes, "node"), note, isSaturated ? "" : "doubt");
}

/** @type {(scene: Scene) => HTMLElement[]} */
function summaryTiles({ current, baseline }) {
  const { before, after } = current.report;
  if (!current.after) return [];
  const without = baseline?.after && baseline.report.after.cycles;
  return [
    cyclesTile("cycles", `Estimated cycles per ${after.per_round ? "round" : "call"}`, before.cycles, after.cycles),
    ...(typeof without === "number" ? [cyclesTile("gain", "Without → with your rules", without, after.cycles)] : []),
    tile("bytes", "Bytes of code", before.bytes, after.bytes, `${counted(after.stack, "byte")} of stack`),
    searchTile(current.report),
  ];
}

/** @type {(remark: Remark) => HTMLElement} */
function remarkRow({ text, details, lines, share }) {
  const attributes = { class: share === null ? "remark" : "remark ranked", "data-line": lines[0] };
  return html(
    lines.length > 0 ? "button" : "div",
    attributes,
    share !== null && meter(share),
    html("span", { class: "sentence" }, text),
    ...details.map((detail) => html("span", { class: "detail" }, detail)),
  );
}

/** @type {(summary: Summary) => HTMLElement[]} The very lines that the command prints. */
const summaryLines = ({ heading, remarks }) => [html("div", { class: "heading" }, heading), ...remarks.map(remarkRow)];

/** @type {(functions: FunctionView[]) => HTMLElement[]} One for each rule, whichever function is shown. */
function runawayNotices(functions) {
  const MAX_NAMED = 3;
  const affected = functions.map(({ report }) => report).filter((report) => report.runaway);
  return [...Map.groupBy(affected, (report) => report.runaway ?? "")].map(([rule, reports]) => {
    const names = reports.slice(0, MAX_NAMED).map((report) => `@${report.name}`);
    const others = reports.length > MAX_NAMED ? ` and ${reports.length - MAX_NAMED} more` : "";
    const ending = reports[0].rules[rule].stopped
      ? "The workbench stopped it. The command would go on until its budget ends, and may give another output."
      : "A budget ended the search.";
    const finding = `The rule \`${rule}\` runs away in ${names.join(", ")}${others}: it keeps rewriting its own results.`;
    return notice(`${finding} ${ending}`, "doubt runaway");
  });
}
