// Draws the e-graph round one value.

/** Class numbers change with every edit, so a chosen value is remembered by its text and a clicked box is not. */
const graphFocus = { picture: /** @type {?Picture} */ (null), id: /** @type {?number} */ (null), value: "" };

/** @type {(picture: Picture, node: ENode) => string} */
const spelled = ({ classes }, node) =>
  `${node.label} ${node.children.map((id) => classes[id]?.name ?? "…").join(", ")}`;

/** @type {(picture: Picture, row: Row, yours: Set<string>) => Element} */
function drawRow(picture, { node, rule, depth, isExtracted, y }, yours) {
  const [MAX_INDENTS, INDENT, CHARACTER, NOTE_CHARACTER] = [3, 6, 7, 5.6];
  const x = 6 + Math.min(depth, MAX_INDENTS) * INDENT;
  const width = BOX.width - x - 6;
  const [operation, origin] = [spelled(picture, node), rule ?? "input"];
  const note = clipped([origin, node.price].filter(Boolean).join(" · "), Math.floor((width - 12) / NOTE_CHARACTER));
  return svg(
    "g",
    { class: `node ${isExtracted ? "extracted" : ""} ${node.is_legal ? "" : "illegal"}` },
    svg("title", {}, `${operation}\nfrom ${origin}\n${node.price}`),
    svg("rect", { x, y, width, height: BOX.row - 4, rx: 5 }),
    svg("text", { class: "operation", x: x + 7, y: y + 14 }, clipped(operation, Math.floor((width - 12) / CHARACTER))),
    svg("text", { class: `note ${yours.has(origin) ? "yours" : ""}`, x: x + 7, y: y + 28 }, note),
  );
}

/** @type {(picture: Picture, box: Box, yours: Set<string>, click: () => void) => Element} */
function drawBox(picture, box, yours, click) {
  const { name, type } = picture.classes[box.id];
  return svg(
    "g",
    { class: `box ${box.column === 0 ? "focus" : ""}`, transform: `translate(${box.x} ${box.y})`, click },
    svg("rect", { class: "frame", width: BOX.width, height: box.height, rx: 8 }),
    svg("text", { class: "name", x: 10, y: 17 }, clipped(name, 15)),
    svg("text", { class: "type", x: BOX.width - 10, y: 17 }, clipped(type, 16)),
    ...box.rows.map((row) => drawRow(picture, row, yours)),
    box.hidden > 0 && svg("text", { class: "note", x: 10, y: box.height - 7 }, `and ${grouped(box.hidden)} more`),
  );
}

/**
 * An operand in the same column or an earlier one gets no edge: its name in the row leads to it.
 * @type {(boxes: Map<number, Box>) => Element[]}
 */
function drawEdges(boxes) {
  return [...boxes.values()].flatMap((box) =>
    box.rows.flatMap((row) =>
      [...new Set(row.node.children)].flatMap((id) => {
        const operand = boxes.get(id);
        if (operand?.column !== box.column + 1) return [];
        const [x, y, toY] = [box.x + BOX.width, box.y + row.y + BOX.row / 2 - 2, operand.y + BOX.head / 2];
        const bend = x + BOX.gapX / 2;
        const d = `M${x} ${y}C${bend} ${y} ${bend} ${toY} ${operand.x} ${toY}`;
        return [svg("path", { class: `edge ${row.isExtracted ? "extracted" : ""}`, d })];
      }),
    ),
  );
}

/** @type {(picture: Picture, id: number, focus: (id: number) => void) => HTMLElement} */
function usersBar(picture, id, focus) {
  const MAX_USERS = 8;
  const users = Object.entries(picture.classes).flatMap(([number, { name, nodes, pick, refinements }]) => {
    const node = nodes.find((each) => each.children.includes(id));
    const text = node ? `${name} = ${node.label}` : refinements.some(({ to }) => to === id) && `in place of ${name}`;
    return text ? [{ number: Number(number), text, isExtracted: node ? node.id === pick : false }] : [];
  });
  users.sort((a, b) => Number(b.isExtracted) - Number(a.isExtracted));
  const buttons = users
    .slice(0, MAX_USERS)
    .map(({ number, text, isExtracted }) =>
      html("button", { class: isExtracted && "good", click: () => focus(number) }, clipped(text, 36)),
    );
  const partial = picture.is_partial && html("span", { class: "legend" }, "A large e-graph: only part of it is kept.");
  return html("div", { class: "toolbar users" }, users.length > 0 ? "Used by" : "No users", ...buttons, partial);
}

/** @type {(scene: Scene, redraw: () => void) => HTMLElement[]} */
function graphView({ current: { picture }, yours }, redraw) {
  if (!picture) return [emptyView("This function did not go through an e-graph.")];
  const labels = picture.values.map(
    ({ line, text, is_planned }) => `${line}: ${text}${is_planned ? "  (vectorized)" : ""}`,
  );
  if (graphFocus.picture !== picture) {
    Object.assign(graphFocus, {
      picture,
      id: picture.values[labels.indexOf(graphFocus.value)]?.class ?? picture.start,
    });
  }
  const { id } = graphFocus;
  if (id === null) return [emptyView("This function computes no values.")];
  /** @type {(id: number) => void} */
  const focus = (id) => {
    graphFocus.id = id;
    redraw();
  };
  const chosen = picture.values.findIndex((value) => value.class === id);
  const values = chooser("Value", labels, chosen, (index) => {
    graphFocus.value = labels[index];
    focus(picture.values[index].class);
  });
  const boxes = placeBoxes(picture, id, yours);
  const width = Math.max(...[...boxes.values()].map((box) => box.x + BOX.width)) + 2;
  const height = Math.max(...[...boxes.values()].map((box) => box.y + box.height)) + 2;
  const drawn = [...boxes.values()].map((box) => drawBox(picture, box, yours, () => focus(box.id)));
  const drawing = svg("svg", { width, height, viewBox: `-1 -1 ${width} ${height}` }, ...drawEdges(boxes), ...drawn);
  const legend = html(
    "span",
    { class: "legend" },
    badge("extracted", "good"),
    yours.size > 0 && badge("your rule", "yours"),
  );
  return [
    html("div", { class: "toolbar" }, "Value", values, legend),
    usersBar(picture, id, focus),
    html("div", { class: "scroll canvas" }, drawing),
  ];
}
