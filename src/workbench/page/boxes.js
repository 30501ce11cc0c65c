// Chooses the part of the e-graph that is drawn.
//
// A box holds every way to compute one value: the nodes of its class, and those of the classes that may stand in for
// it. The value in focus is on the left, and each column holds operands of the one before.

/** @typedef {{node: ENode, rule: ?string, depth: number, isWinner: boolean}} Row */
/** @typedef {{id: number, eclass: EClass, rows: Row[], hidden: number}} Box */

/** The bounds on what is drawn. Whatever lies beyond them is a click away. */
const DRAWN = { focusRows: 40, rows: 3, perColumn: 6, columns: 5 };

/**
 * A tree, in which each row is an alternative to the one above it that is less deep. The winner's branch comes first.
 * @type {(classes: Classes, id: number) => Row[]}
 */
function waysToCompute(classes, id) {
  const winner = classes.get(id)?.outcome.winner;
  const seen = new Set();
  /** @type {(id: number, rule: ?string, depth: number) => Row[]} */
  const rowsOf = (id, rule, depth) => {
    const eclass = seen.has(id) ? undefined : classes.get(id);
    if (!eclass) return [];
    seen.add(id);
    const own = eclass.nodes.map((node) => ({ node, rule: rule ?? node.rule, depth, isWinner: node.id === winner }));
    const branches = eclass.refinements.map((refinement) => rowsOf(refinement.to, refinement.rule, depth + 1));
    branches.sort((a, b) => Number(b.some((row) => row.isWinner)) - Number(a.some((row) => row.isWinner)));
    return [...own, ...branches.flat()];
  };
  return rowsOf(id, null, 0);
}

/** @type {(classes: Classes, id: number, yours: Set<string>, limit: number) => Box[]} None if the class is not at hand. */
function boxOf(classes, id, yours, limit) {
  const eclass = classes.get(id);
  if (!eclass) return [];
  const all = waysToCompute(classes, id);
  /** @type {(row: Row) => number} */
  const rank = (row) => (row.isWinner ? 0 : row === all[0] ? 1 : yours.has(row.rule ?? "") ? 2 : 3);
  /** @type {(row: Row) => number} */
  const total = (row) => eclass.totals[row.node.id] ?? Number.MAX_VALUE;
  const kept = new Set(all.toSorted((a, b) => rank(a) - rank(b) || total(a) - total(b)).slice(0, limit));
  return [{ id, eclass, rows: all.filter((row) => kept.has(row)), hidden: all.length - kept.size }];
}

/** @type {(row: Row) => number[]} */
const operandsOf = (row) => row.node.operands.flatMap((operand) => operand.class ?? []);

/** @type {(classes: Classes, focus: number, yours: Set<string>, showsAll: boolean) => Box[][]} */
function columnsAround(classes, focus, yours, showsAll) {
  const columns = [boxOf(classes, focus, yours, showsAll ? Infinity : DRAWN.focusRows)];
  const drawn = new Set([focus]);
  while (columns.length < DRAWN.columns) {
    const boxes = columns[columns.length - 1];
    // The chosen program runs along the top. Only the focus has the operands of its other rows drawn too.
    const leading = boxes.map((box) => box.rows.find((row) => row.isWinner) ?? box.rows[0]);
    const rows = columns.length === 1 ? [...leading, ...boxes.flatMap((box) => box.rows)] : leading;
    const ids = [...new Set(rows.flatMap(operandsOf))].filter((id) => !drawn.has(id)).slice(0, DRAWN.perColumn);
    if (ids.length === 0) break;
    ids.forEach((id) => drawn.add(id));
    columns.push(ids.flatMap((id) => boxOf(classes, id, yours, DRAWN.rows)));
  }
  return columns;
}

/** @type {(row: Row, totals: Totals, winner: number | undefined) => Child} */
function totalOf({ node, isWinner }, totals, winner) {
  if (!(node.id in totals) || winner === undefined) return null;
  const margin = !isWinner && html("small", {}, ` ${signed(totals[node.id] - totals[winner])}`);
  const title = "The function's objective in cycles, with this row computing the value";
  return html("span", { class: "total", title }, precisely(totals[node.id]), margin);
}

/** @type {(link: Link, follow: (id: number) => void) => Child} */
function operandLink({ name, class: id }, follow) {
  if (id === null) return clipped(name, 40);
  return html("button", { class: "operand link", "data-class": id, click: () => follow(id) }, clipped(name, 40));
}

/** @type {(row: Row, total: Child, yours: Set<string>, follow: (id: number) => void) => HTMLElement} */
function drawRow({ node, rule, depth, isWinner }, total, yours, follow) {
  const MAX_INDENTS = 5;
  const origin = rule ?? "input";
  const operands = node.operands.flatMap((link, index) => [index > 0 ? ", " : " ", operandLink(link, follow)]);
  const note = html("span", { class: yours.has(origin) && "yours" }, [origin, node.price].filter(Boolean).join(" · "));
  return html(
    "div",
    {
      class: `node ${isWinner ? "extracted" : ""} ${node.is_legal ? "" : "illegal"}`,
      style: `--depth: ${Math.min(depth, MAX_INDENTS)}`,
    },
    html("div", { class: "operation" }, node.label, ...operands),
    html("div", { class: "note" }, note, total),
  );
}

/** @type {(box: Box, isFocus: boolean, yours: Set<string>, follow: (id: number) => void) => HTMLElement} */
function drawBox({ id, eclass, rows, hidden }, isFocus, yours, follow) {
  const { name, type, line, totals, outcome } = eclass;
  const title = html("button", { class: "name link", click: () => follow(id) }, name);
  const source = line !== null && html("span", { class: "muted" }, `line ${line}`);
  return html(
    "div",
    { class: isFocus ? "box focus" : "box", "data-class": id, tabindex: isFocus && -1 },
    html("header", {}, title, source, html("span", { class: "type" }, type)),
    ...rows.map((row) => drawRow(row, isFocus && totalOf(row, totals, outcome.winner), yours, follow)),
    hidden > 0 && html("button", { class: "link note more", click: () => follow(id) }, `and ${grouped(hidden)} more`),
  );
}

/**
 * From each row to its operands in the next column. It measures the boxes, so they must be laid out.
 * @type {(drawing: HTMLElement) => Element[]}
 */
function drawEdges(drawing) {
  const corner = drawing.getBoundingClientRect();
  return [...drawing.querySelectorAll(".operand")].flatMap((link) => {
    const [row, column] = [link.closest(".node"), link.closest(".column")];
    const box = column?.nextElementSibling?.querySelector(`.box[data-class="${link.getAttribute("data-class")}"]`);
    if (!row || !column || !box?.firstElementChild) return [];
    const [from, to] = [row.getBoundingClientRect(), box.firstElementChild.getBoundingClientRect()];
    const [x, y] = [column.getBoundingClientRect().right - corner.left, from.top + from.height / 2 - corner.top];
    const [toX, toY] = [box.getBoundingClientRect().left - corner.left, to.top + to.height / 2 - corner.top];
    const bend = (x + toX) / 2;
    const d = `M${x} ${y}C${bend} ${y} ${bend} ${toY} ${toX} ${toY}`;
    return [svg("path", { class: row.matches(".extracted") ? "edge extracted" : "edge", d })];
  });
}

/** @type {(columns: Box[][], yours: Set<string>, follow: (id: number) => void) => HTMLElement} */
function drawColumns(columns, yours, follow) {
  const edges = svg("svg", { class: "edges", "aria-hidden": true });
  const drawn = columns.map((boxes, number) =>
    html("div", { class: "column" }, ...boxes.map((box) => drawBox(box, number === 0, yours, follow))),
  );
  const drawing = html("div", { class: "drawing" }, edges, ...drawn);
  new ResizeObserver(() => edges.replaceChildren(...drawEdges(drawing))).observe(drawing);
  return drawing;
}
