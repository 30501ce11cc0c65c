// Builds elements. Strings always become text nodes, so nothing that a user wrote is ever read as markup.

/** @typedef {Node | string | false | null | undefined} Child */

/**
 * @template {Element} E
 * @param {E} element
 * @param {Record<string, any>} attributes A function is a listener for the event of that name.
 * @param {Child[]} children
 */
function furnish(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name, value);
    else if (value !== false && value !== null && value !== undefined) element.setAttribute(name, value);
  }
  for (const child of children) if (child) element.append(child);
  return element;
}

/** @type {<T extends keyof HTMLElementTagNameMap>(tag: T, attributes?: object, ...children: Child[]) => HTMLElementTagNameMap[T]} */
const html = (tag, attributes = {}, ...children) => furnish(document.createElement(tag), attributes, children);

/** @type {(tag: string, attributes?: object, ...children: Child[]) => Element} */
const svg = (tag, attributes = {}, ...children) =>
  furnish(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

/** @type {(id: string) => HTMLElement} */
const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/** @type {(id: string) => HTMLSelectElement} */
const selectById = (id) => /** @type {HTMLSelectElement} */ (byId(id));

/** @type {(count: number) => string} */
const grouped = new Intl.NumberFormat("en-US").format;

/** @type {(cycles: number) => string} The objective counts code size too, so it has fractions of a cycle. */
const precisely = new Intl.NumberFormat("en-US", { minimumFractionDigits: 2, maximumFractionDigits: 2 }).format;

/** @type {(margin: number) => string} */
const signed = (margin) => `${margin < 0 ? "−" : "+"}${precisely(Math.abs(margin))}`;

/** @type {(count: number, noun: string) => string} */
const counted = (count, noun) => `${grouped(count)} ${noun}${count === 1 ? "" : "s"}`;

/** @type {(text: string, length: number) => string} */
const clipped = (text, length) => (text.length > length ? `${text.slice(0, length - 1)}…` : text);

/** @type {(message: string) => Child[]} Sets what is between backticks as code. */
const withCode = (message) => message.split("`").map((piece, index) => (index % 2 ? html("code", {}, piece) : piece));

/** @type {(text: string, tone?: string) => HTMLElement} */
const badge = (text, tone = "") => html("span", { class: `badge ${tone}` }, text);

/** @type {(text: string) => HTMLElement} */
const emptyView = (text) => html("p", { class: "empty" }, text);

/** @type {(share: number, tone?: string) => HTMLElement} */
const meter = (share, tone = "") =>
  html("div", { class: `meter ${tone}` }, html("div", { style: `width: ${Math.min(share || 0, 1) * 100}%` }));

/** @type {(label: string, choices: string[], chosen: number, choose: (index: number) => void) => HTMLElement} */
function chooser(label, choices, chosen, choose) {
  const select = html("select", { "aria-label": label, change: () => choose(select.selectedIndex) });
  for (const choice of choices) select.append(html("option", {}, choice));
  select.selectedIndex = chosen;
  return select;
}

/** @type {(headings: string[], rows: HTMLElement[]) => HTMLElement} */
function figuresTable(headings, rows) {
  const head = html("tr", {}, ...headings.map((heading) => html("th", {}, heading)));
  return html("table", { class: "figures" }, head, ...rows);
}

/** @type {(cells: Child[], tone?: string) => HTMLElement} */
const tableRow = (cells, tone = "") => html("tr", { class: tone }, ...cells.map((cell) => html("td", {}, cell)));

/** @type {(name: string, text: string) => void} */
function download(name, text) {
  html("a", { href: URL.createObjectURL(new Blob([text])), download: name.split(/[/\\]/).at(-1) }).click();
}

/**
 * The browser may refuse the use of its storage or its history. The page works without them.
 * @template T
 * @param {() => T} use
 * @returns {?T}
 */
function ifAllowed(use) {
  try {
    return use();
  } catch {
    return null;
  }
}
