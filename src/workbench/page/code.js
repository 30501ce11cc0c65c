// Before and after, side by side.

let comparesWithBaseline = false;

/** @type {(line: string) => string} Names do not count in a comparison, since emission changes them. */
const withoutNames = (line) => line.replace(/%(?:"[^"]*"|[-\w.$]+)|!\d+|^\S+:.*/g, "").trim();

/** @type {(heading: HTMLElement, id: string, code: Code, other: Code, size: Size, tone: string) => HTMLElement} */
function side(heading, id, code, other, size, tone) {
  const marks = linesMissingFrom(code.text, other.text, tone, withoutNames);
  const lines = listing(code.text, { grammar: LLVM, marks, firstLine: code.first_line, sources: code.sources });
  const figures = html("span", { class: "muted" }, `${counted(size.cycles, "cycle")}, ${counted(size.bytes, "byte")}`);
  return html("div", { id, class: "side" }, html("div", { class: "toolbar" }, heading, figures), lines);
}

/** @type {View} */
function codeView({ current, baseline, redraw }) {
  if (!current.after) return [emptyView("There is no output, because some of the input has no legal form.")];
  const [code, size] =
    baseline?.after && comparesWithBaseline
      ? [baseline.after, baseline.report.after]
      : [current.before, current.report.before];
  const heading = baseline?.after
    ? chooser("Compare with", ["Input", "Without your rules"], Number(comparesWithBaseline), (index) => {
        comparesWithBaseline = index === 1;
        redraw();
      })
    : html("h3", {}, "Input");
  const before = side(heading, "before", code, current.after, size, "bad");
  const after = side(html("h3", {}, "Output"), "after", current.after, code, current.report.after, "good");
  return [html("div", { class: "sides" }, before, splitter("before", "vertical"), after)];
}
