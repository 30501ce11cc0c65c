// Read-only text with numbered lines that wrap.

/**
 * @typedef {object} ListingOptions
 * @property {RegExp} grammar
 * @property {Map<number, string>} marks The tone of each marked line, counted from 1.
 * @property {number} [firstLine]
 * @property {(?number)[]} [sources] For each line, the source line that a click on it selects.
 */

/** @type {(text: string, options: ListingOptions) => HTMLElement} */
function listing(text, { grammar, marks, firstLine = 1, sources = [] }) {
  /** The browser lays out, and the page colours, only the blocks that come into sight. */
  const LINES_PER_BLOCK = 100;
  const colourer = new IntersectionObserver((entries) => {
    for (const { target } of entries.filter((entry) => entry.isIntersecting)) {
      colourer.unobserve(target);
      for (const line of target.querySelectorAll(".text")) {
        line.replaceChildren(...highlighted(line.textContent ?? "", grammar));
      }
    }
  });
  const lines = text.split("\n").map((line, index) => {
    const tone = marks.get(index + 1);
    const attributes = {
      class: tone ? `line marked ${tone}` : "line",
      "data-number": firstLine + index,
      "data-line": sources[index],
    };
    return html("div", attributes, html("div", { class: "text" }, line));
  });
  const root = html("div", { class: "listing scroll", tabindex: 0 });
  for (let start = 0; start < lines.length; start += LINES_PER_BLOCK) {
    const block = html("div", { class: "block" }, ...lines.slice(start, start + LINES_PER_BLOCK));
    root.append(block);
    colourer.observe(block);
  }
  return root;
}

/**
 * Marks the lines of `text` that `other` lacks, in any order. `shapeOf` gives the part of a line that counts.
 * @type {(text: string, other: string, tone: string, shapeOf: (line: string) => string) => Map<number, string>}
 */
function linesMissingFrom(text, other, tone, shapeOf) {
  const spare = new Map();
  for (const shape of other.split("\n").map(shapeOf)) spare.set(shape, (spare.get(shape) ?? 0) + 1);
  const marks = new Map();
  for (const [index, shape] of text.split("\n").map(shapeOf).entries()) {
    if (spare.get(shape)) spare.set(shape, spare.get(shape) - 1);
    else if (shape) marks.set(index + 1, tone);
  }
  return marks;
}
