// The figures above the views.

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
  const note = isSaturated
    ? `saturated, ${report.optimal ? "optimal" : bound}`
    : `stopped by the ${report.saturation.replace("-", " ")}`;
  return tile("search", "E-graph", null, counted(last.nodes, "node"), note, isSaturated ? "" : "doubt");
}

/** @type {(scene: Scene) => HTMLElement[]} */
function summaryView({ current, baseline }) {
  const { report } = current;
  const { before, after } = report;
  if (!current.after) return [];
  const repairs = report.repaired.map(({ operation, count }) => (count > 1 ? `${count} × ${operation}` : operation));
  const sizes = report.assumed.sizes.map(({ name, line, value }) => `${name ? `%${name}` : `line ${line}`} = ${value}`);
  const remarks = [
    sizes.length > 0 && `Assuming ${sizes.join(", ")}`,
    report.left_alone && `Left alone, because ${report.left_alone}`,
    repairs.length > 0 && `Repaired: ${repairs.join(", ")}`,
    ...report.loops.map(
      ({ line, plan, remark }) => `Line ${line}: ${plan ?? "not vectorized"}${remark ? `; ${remark}` : ""}`,
    ),
  ].flatMap((text) => (text ? [html("div", {}, ...withCode(text))] : []));
  const tiles = html(
    "div",
    { class: "tiles" },
    cyclesTile("cycles", `Estimated cycles per ${after.per_round ? "round" : "call"}`, before.cycles, after.cycles),
    baseline?.after && cyclesTile("gain", "Without → with your rules", baseline.report.after.cycles, after.cycles),
    tile("bytes", "Bytes of code", before.bytes, after.bytes, `${counted(after.stack, "byte")} of stack`),
    searchTile(report),
  );
  return remarks.length > 0 ? [tiles, html("div", { class: "remarks" }, ...remarks)] : [tiles];
}
