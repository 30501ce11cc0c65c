// The e-graph round one value, and why the winner won there.

/** The address of the class whose box has been asked to show all its rows. */
let expandedClass = "";

/** @type {(classes: Classes, id: number, changes?: Partial<Whereabouts>) => Promise<void>} */
async function focusOn(classes, id, changes = {}) {
  // If the class cannot be fetched, the view says why.
  const line = await classes.with(() => classes.get(id)?.line).catch(() => null);
  place.go({ view: "graph", value: classes.addressOf(id), line: String(line ?? ""), from: "", ...changes });
}

/** @type {(node: ENode) => string} */
const spelled = (node) => clipped(`${node.label} ${node.operands.map(({ name }) => name).join(", ")}`.trim(), 44);

/** @type {(box: Box) => string} */
function marginOfWinner({ eclass: { totals, outcome }, rows }) {
  const total = totals[outcome.winner ?? -1];
  if (total === undefined) return "The green row won. The function is too large to work out the totals of every value.";
  const rivals = rows.filter((row) => !row.isWinner && row.node.id in totals).map((row) => row.node);
  const [next] = rivals.sort((a, b) => totals[a.id] - totals[b.id]);
  const opening = `The green row gives a total of ${precisely(total)} cycles`;
  if (!next) return `${opening}. No other row gives a program that can be used.`;
  const margin = totals[next.id] - total;
  if (margin > 0) return `${opening}, and wins by ${precisely(margin)} over \`${spelled(next)}\`.`;
  if (margin === 0) return `${opening}, and ties with \`${spelled(next)}\`.`;
  return `${opening}. \`${spelled(next)}\` would give ${precisely(-margin)} fewer, but the schedule or the solver's budget decided.`;
}

/** @type {(scene: Scene, box: Box, follow: (id: number) => void) => HTMLElement} */
function outcomeBar({ current }, box, follow) {
  const { outcome, line, type } = box.eclass;
  /** @type {(words: string, link?: ?Link) => Child[]} */
  const leadingTo = (words, link) => (link ? [words, operandLink(link, follow), ". "] : []);
  /** @type {Record<string, () => Child[]>} */
  const sentences = {
    computed: () => withCode(`${marginOfWinner(box)} `),
    pieces: () => ["The green row won. The program computes only its pieces, so the totals stand with those. "],
    replaced: () => [`A plan restates the green row: ${outcome.plan}. `, ...leadingTo("There it is ", outcome.copy)],
    absorbed: () => leadingTo("It has no code of its own. A rewrite took it into ", outcome.user),
    unneeded: () => [current.after ? "The chosen program does not need it. " : "The function has no legal form. "],
  };
  const hasPlans =
    outcome.kind === "replaced" ||
    (type === "statement" && current.picture?.contests.some((each) => each.line === line));
  const plans = html("button", { class: "link", click: () => place.go({ view: "plans" }) }, "See the plans");
  const isKept = current.after && !current.report.changed;
  const kept = isKept && "The input stays, since the best program here is no better. ";
  return html("div", { class: `outcome ${outcome.kind}` }, kept, ...sentences[outcome.kind](), hasPlans && plans);
}

/** @type {(users: User[], cameFrom: ?Box, follow: (id: number) => void) => HTMLElement} */
function usersBar(users, cameFrom, follow) {
  const back =
    cameFrom && html("button", { id: "back", click: () => follow(cameFrom.id) }, `← ${cameFrom.eclass.name}`);
  const buttons = users.map((user) =>
    html("button", { class: user.is_extracted && "good", click: () => follow(user.class) }, clipped(user.text, 36)),
  );
  return html("div", { class: "users" }, back, users.length > 0 ? "Used by" : "No users", ...buttons);
}

/** @type {(values: Value[], focus: number, choose: (id: number) => void) => HTMLElement} */
function valueChooser(values, focus, choose) {
  const sorted = values.toSorted(
    (a, b) => Number(a.is_planned) - Number(b.is_planned) || (a.line ?? 0) - (b.line ?? 0) || a.class - b.class,
  );
  const labels = sorted.map(
    ({ line, text, is_planned }) => `${line ?? "?"}: ${text}${is_planned ? " (vectorized)" : ""}`,
  );
  const chosen = sorted.findIndex((value) => value.class === focus);
  return chooser("Value", labels, chosen, (index) => choose(sorted[index].class));
}

/** @type {View} */
async function graphView(scene) {
  const { current, classes, yours } = scene;
  if (!current.picture || !classes) return [emptyView("This function did not go through an e-graph.")];
  const { values } = current.picture;
  const onLine = values.find((value) => String(value.line) === place.now.line);
  const focus = classes.at(place.now.value) ?? (onLine ?? values[0])?.class;
  if (focus === undefined) return [emptyView("This function computes no values.")];
  const from = classes.at(place.now.from);
  const [columns, [cameFrom]] = await classes.with(() => [
    columnsAround(classes, focus, yours, expandedClass === classes.addressOf(focus)),
    from === undefined ? [] : boxOf(classes, from, yours, 0),
  ]);

  /** @type {(id: number) => void} */
  const follow = (id) => {
    if (id !== focus) {
      focusOn(classes, id, { from: classes.addressOf(focus) });
    } else {
      expandedClass = classes.addressOf(focus);
      scene.redraw();
    }
  };
  const [box] = columns[0];
  const choice = valueChooser(values, focus, (id) => focusOn(classes, id));
  const toolbar = html("div", { class: "toolbar" }, choice, usersBar(box?.eclass.users ?? [], cameFrom, follow));
  if (!box)
    return [
      toolbar,
      emptyView("A report of so large a module holds only part of each e-graph. The workbench has it all."),
    ];
  const canvas = html("div", { class: "scroll canvas" }, drawColumns(columns, yours, follow));
  return [toolbar, outcomeBar(scene, box, follow), canvas];
}
