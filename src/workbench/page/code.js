// Before and after, side by side.

let comparesWithBaseline = false;

/**
 * Marks the lines of `text` that `other` lacks. Names and order do not count, since emission changes both.
 * @type {(text: string, other: string, tone: string) => Map<number, string>}
 */
function linesMissingFrom(text, other, tone) {
  /** @type {(line: string) => string} */
  const shapeOf = (line) => line.replace(/%(?:"[^"]*"|[-\w.$]+)|!\d+|^\S+:.*/g, "").trim();
  const spare = new Map();
  for (const shape of other.split("\n").map(shapeOf)) spare.set(shape, (spare.get(shape) ?? 0) + 1);
  const marks = new Map();
  text
    .split("\n")
    .map(shapeOf)
    .forEach((shape, index) => {
      if (spare.get(shape)) spare.set(shape, spare.get(shape) - 1);
      else if (shape) marks.set(index + 1, tone);
    });
  return marks;
}

/** @type {(heading: HTMLElement, label: string, code: Code, other: Code, size: Size, tone: string) => HTMLElement} */
function side(heading, label, code, other, size, tone) {
  const root = html("div", { id: label });
  const editor = new Editor(root, { label, text: code.text, grammar: LLVM, firstLine: code.first_line });
  editor.showMarks(linesMissingFrom(code.text, other.text, tone));
  const figures = html("span", { class: "muted" }, `${counted(size.cycles, "cycle")}, ${counted(size.bytes, "byte")}`);
  return html("div", { class: "side" }, html("div", { class: "toolbar" }, heading, figures), root);
}

/** @type {(scene: Scene, redraw: () => void) => HTMLElement[]} */
function codeView({ current, baseline }, redraw) {
  if (!current.after) return [emptyView("There is no output, because some of the input has no legal form.")];
  const [code, size] =
    baseline?.after && comparesWithBaseline
      ? [baseline.after, baseline.report.after]
      : [current.before, current.report.before];
  const heading = baseline?.after
    ? chooser("Compare with", ["Input", "Output without your rules"], Number(comparesWithBaseline), (index) => {
        comparesWithBaseline = index === 1;
        redraw();
      })
    : html("h3", {}, "Input");
  const before = side(heading, "before", code, current.after, size, "bad");
  const after = side(html("h3", {}, "Output"), "after", current.after, code, current.report.after, "good");
  return [html("div", { class: "sides" }, before, after)];
}
