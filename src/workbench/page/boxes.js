// Chooses and places the part of the e-graph that is drawn.
//
// A box holds every way to compute one value: the nodes of its class, and those of the classes that may stand in for
// it. The chosen value is on the left, and each column holds the operands of the one before.

/** @typedef {{node: ENode, rule: ?string, depth: number, isExtracted: boolean, y: number}} Row */
/** @typedef {{id: number, rows: Row[], hidden: number, column: number, x: number, y: number, height: number}} Box */

/** In pixels, but for the last three, which bound what is drawn. */
const BOX = { width: 246, head: 26, row: 38, foot: 18, gapX: 44, gapY: 14, rows: 3, perColumn: 4, columns: 8 };

/** @type {(picture: Picture, id: number) => Row[]} */
function waysToCompute({ classes }, id) {
  // A value that the program does not need as such may still have its nodes extracted, for other values.
  const { pick } = classes[id];
  const rows = [];
  const seen = new Set();
  /** @type {{to: number, rule: ?string, depth: number}[]} */
  const pending = [{ to: id, rule: null, depth: 0 }];
  for (let next; (next = pending.pop());) {
    const { to, rule, depth } = next;
    if (!classes[to] || seen.has(to)) continue;
    seen.add(to);
    for (const node of classes[to].nodes) {
      rows.push({
        node,
        rule: rule ?? node.rule,
        depth,
        isExtracted: pick === null ? node.is_extracted : node.id === pick,
        y: 0,
      });
    }
    for (const each of classes[to].refinements.toReversed()) pending.push({ ...each, depth: depth + 1 });
  }
  return rows;
}

/** @type {(picture: Picture, id: number, column: number, yours: Set<string>, limit: number) => Box} */
function boxOf(picture, id, column, yours, limit) {
  const all = waysToCompute(picture, id);
  /** @type {(row: Row) => number} */
  const rank = (row) => (row.isExtracted ? 0 : row === all[0] ? 1 : yours.has(row.rule ?? "") ? 2 : 3);
  const kept = new Set(all.toSorted((a, b) => rank(a) - rank(b)).slice(0, limit));
  const rows = all.filter((row) => kept.has(row));
  rows.forEach((row, index) => (row.y = BOX.head + index * BOX.row));
  const hidden = all.length - rows.length;
  const height = BOX.head + rows.length * BOX.row + (hidden ? BOX.foot : 2);
  return { id, rows, hidden, column, x: column * (BOX.width + BOX.gapX), y: 0, height };
}

/**
 * The column of each value that the extracted program computes on the way to `focus`.
 * @type {(picture: Picture, focus: number) => Map<number, number>}
 */
function extractedColumns(picture, focus) {
  const columns = new Map([[focus, 0]]);
  for (const [id, column] of columns) {
    const rows = column < BOX.columns ? waysToCompute(picture, id) : [];
    // A wide value is often extracted only as its pieces.
    const pieces = () => rows.flatMap((row) => row.node.children).filter((child) => picture.classes[child]?.pick);
    const children = rows.find((row) => row.isExtracted)?.node.children ?? pieces();
    for (const child of children) if (!columns.has(child)) columns.set(child, column + 1);
  }
  return columns;
}

/** @type {(picture: Picture, focus: number, yours: Set<string>) => Map<number, Box>} */
function placeBoxes(picture, focus, yours) {
  const MAX_FOCUS_ROWS = 100;
  const extracted = extractedColumns(picture, focus);
  let column = [boxOf(picture, focus, 0, yours, MAX_FOCUS_ROWS)];
  const boxes = new Map([[focus, column[0]]]);
  for (let number = 1; number < BOX.columns; number++) {
    const operands = new Set(column.flatMap((box) => box.rows.flatMap((row) => row.node.children)));
    const fresh = [...operands].filter((id) => picture.classes[id]?.is_leaf === false && !boxes.has(id));
    // The extracted program runs along the top. Below it, the order of their users keeps edges from crossing.
    const ids = [...fresh.filter((id) => extracted.get(id) === number), ...fresh.filter((id) => !extracted.has(id))];
    let y = 0;
    column = ids.slice(0, BOX.perColumn).map((id) => {
      const box = { ...boxOf(picture, id, number, yours, BOX.rows), y };
      y += box.height + BOX.gapY;
      boxes.set(id, box);
      return box;
    });
  }
  return boxes;
}
