// Each innermost loop's VLIW schedule, as a chart of slots by cycles.

let schedulesInput = false;

/** What each role is called, and what that means. */
const ROLES = {
  main: ["main loop", "Ordinary calls run it"],
  lead: ["lead-in", "It runs before the main loop, for instance to test the data"],
  tail: ["tail", "It follows the main loop, and does what that has left"],
  fallback: ["fallback", "It runs in place of the main loop where a test of size, alignment, overlap or data fails"],
  idle: ["not run", "It does not run at the assumed sizes"],
};

/** @type {(operation: string) => string} An intrinsic's name without its namespace and register shapes. */
const shortened = (operation) =>
  operation.replace(/\bllvm\.(aie2p?\.)?/g, "").replace(/\b(I|v|acc|ACC)\d+\.(?=.)/g, "");

/** @type {(loop: Loop, issued: Issued & {line: ?number}) => HTMLElement} */
function issueChip(loop, { cycle, slot, operation, line }) {
  const [FIRST_HUE, HUE_RANGE] = [265, 220];
  const stage = loop.stages > 1 ? Math.floor(cycle / loop.cycles_per_iteration) : 0;
  const style = `--hue: ${FIRST_HUE - (HUE_RANGE * stage) / loop.stages}`;
  const title = `${operation}\nslot ${slot}, cycle ${cycle}, stage ${stage}${line === null ? "" : `\nfrom line ${line}`}`;
  return html("div", { class: "issue", style, title, "data-line": line }, shortened(operation));
}

/**
 * A run of empty bundles takes one row.
 * @type {(loop: Loop, length: number, headings: HTMLElement[]) => HTMLElement}
 */
function slotChart(loop, length, headings) {
  const MAX_ROWS = 400;
  const schedule = loop.schedule.map((issued, index) => ({ ...issued, line: loop.sources[index] }));
  const bundles = Map.groupBy(schedule, (issued) => issued.cycle % length);
  const rows = [];
  let cycle = 0;
  while (cycle < length && rows.length < MAX_ROWS) {
    const [first, bundle] = [cycle++, bundles.get(cycle - 1)];
    while (!bundle && cycle < length && !bundles.has(cycle)) cycle++;
    const cells = loop.slots.map(({ slot }) => {
      const here = (bundle ?? []).filter((issued) => issued.slot.split("+").includes(slot));
      return html("td", {}, ...here.map((issued) => issueChip(loop, issued)));
    });
    const label = html("th", {}, cycle - first > 1 ? `${first}–${cycle - 1}` : String(first));
    rows.push(html("tr", { class: !bundle && "idle" }, label, ...cells));
  }
  const rest = html(
    "td",
    { class: "muted", colspan: loop.slots.length + 1 },
    `and ${counted(length - cycle, "cycle")} more`,
  );
  const head = html("tr", {}, html("th", {}, "cycle"), ...headings);
  return html("table", { class: "slots" }, head, ...rows, cycle < length && html("tr", {}, rest));
}

/** @type {(loop: Loop) => HTMLElement} */
function loopSection(loop) {
  const { cycles_per_iteration: interval, stages, slots } = loop;
  const loads = slots.map(({ slot, cycles }) => {
    const share = cycles / Math.max(interval, 1);
    const percent = html("small", {}, `${Math.round(share * 100)}%`);
    return html("th", {}, slot, percent, meter(share, slot === loop.bottleneck ? "doubt" : ""));
  });
  const latency = (loop.schedule.at(-1)?.cycle ?? 0) + 1;
  const calls = loop.call_cycles > 0 ? ` and ${grouped(loop.call_cycles)} in calls` : "";
  const header = html(
    "header",
    {},
    lineHeading(loop.line, "A loop"),
    html("b", { class: "role", title: ROLES[loop.role][1] }, ROLES[loop.role][0]),
    html("code", { class: "muted" }, loop.label),
    `${counted(loop.trips, "trip")} × ${counted(interval, "cycle")}${calls}`,
    badge(`bottleneck: ${loop.bottleneck}`, "doubt"),
    stages > 1 && badge(`${stages} stages`, "good"),
    loop.is_zero_overhead && badge("zero-overhead", "good"),
    loop.cycles === 0 && loop.role !== "idle" && badge("off the likely path"),
  );
  return html(
    "section",
    { class: "loop" },
    header,
    html("h4", {}, stages > 1 ? "The pipelined kernel, coloured by stage" : "One iteration"),
    slotChart(loop, interval, loads),
    stages > 1 && html("h4", {}, "One iteration, from start to end"),
    stages > 1 &&
      slotChart(
        loop,
        latency,
        slots.map(({ slot }) => html("th", {}, slot)),
      ),
  );
}

/** @type {View} */
function scheduleView({ current, redraw }) {
  const code = (!schedulesInput && current.after) || current.before;
  const choice = chooser("Schedule of", ["Output", "Input"], Number(code === current.before), (index) => {
    schedulesInput = index === 1;
    redraw();
  });
  const { loops, uncharted_loops: uncharted } = code;
  const rest = uncharted > 0 && html("p", { class: "muted" }, `and ${counted(uncharted, "loop")} more`);
  const note = html("span", { class: "muted" }, "The cost model's estimate. The loops that take longest come first.");
  const charts = html("div", { class: "scroll" }, ...loops.map(loopSection), rest);
  return [
    html("div", { class: "toolbar" }, choice, note),
    loops.length > 0 ? charts : emptyView("There is no loop to chart."),
  ];
}
