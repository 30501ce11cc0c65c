// Opens every view of every function, and in the e-graph every value and each of its operands.
// It returns how many of those it has seen, or else what went wrong.

const all = (selector) => [...document.querySelectorAll(selector)];
const one = (selector) => document.querySelector(selector);
const valueMenu = () => one("select[aria-label=Value]");

/** Goes on as soon as the page has changed, without waiting for it to be painted. */
async function until(holds) {
  while (!one(".crash") && !(holds() && one("#view").ariaBusy === "false")) {
    await new Promise((resolve) => {
      const observer = new MutationObserver(() => resolve(observer.disconnect()));
      observer.observe(document.body, { subtree: true, childList: true, attributes: true });
    });
  }
  if (one(".crash")) throw new Error(one(".crash").textContent);
}

/** Edges are drawn, and lines coloured, only once a view is laid out. */
const painted = () => new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));

function choose(menu, index) {
  menu.selectedIndex = index;
  menu.dispatchEvent(new Event("change"));
}

async function visitValues(counts) {
  if (!one(".box.focus .extracted")) throw new Error("the e-graph opens on a value with no winner");
  const followed = new Set();
  // Laying out some thousand drawings, and recording each for Back, would take most of the time.
  history.pushState = () => {};
  one("#view").style.contentVisibility = "hidden";
  for (let index = 0; index < valueMenu().length; index++) {
    if (valueMenu().selectedIndex !== index) {
      const menu = valueMenu();
      choose(menu, index);
      await until(() => valueMenu() !== menu);
    }
    one(".box.focus .more")?.click();
    await until(() => !one(".box.focus .more"));
    const { className, textContent } = one(".outcome");
    const needsWinner = /computed|pieces|replaced/.test(className);
    if (needsWinner && !one(".box.focus .extracted")) throw new Error(`no green row for ${one(".box .name").textContent}`);
    if (/undefined|NaN/.test(textContent)) throw new Error(textContent);
    counts.values++;
    followed.add(one(".box.focus").dataset.class);
    for (const operand of all(".box.focus .operand")) {
      if (followed.has(operand.dataset.class)) continue;
      followed.add(operand.dataset.class);
      operand.click();
      await until(() => one(".box.focus")?.dataset.class === operand.dataset.class);
      counts.operands++;
    }
  }
  one("#view").style.contentVisibility = "";
}

async function tour() {
  const counts = { views: 0, values: 0, operands: 0 };
  for (let index = 0; index < one("#function").length; index++) {
    choose(one("#function"), index);
    for (const tab of all("[role=tab]:not([hidden])")) {
      tab.click();
      await until(() => tab.ariaSelected === "true");
      await painted();
      if (/\bundefined\b|\bNaN\b|^$/.test(one("#view").textContent)) throw new Error(`${tab.id} has a hole in it`);
      if (tab.id === "tab-graph") await visitValues(counts);
      counts.views++;
    }
  }
  one("#tab-code").click();
  return counts;
}

return tour().catch((error) => ({ error: String(error) }));
