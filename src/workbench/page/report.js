// Starts the page as a read-only report.

/** @type {(start: ReportStart) => void} */
function openReport({ name, fp, analysis, pages, comparison: { baseline, fates } }) {
  const results = new Results({});
  results.yours = Object.keys(fates);
  results.show({ analysis, fp, fetchPage: async (page) => pages[page], baseline, advised: [] });
  document.title = `${name} · aie-eqsat`;
  byId("status").textContent = name;
  for (const [id, setting] of Object.entries({ fp, target: analysis.model })) {
    selectById(id).append(html("option", {}, setting));
    selectById(id).disabled = true;
  }
  for (const id of ["input-panel", "rules", "guide", "rules-menu", "download", "save", "discover"]) {
    byId(id).hidden = true;
  }
  const cards = Object.entries(fates).map(([rule, fate]) => ruleCard(html("b", {}, rule), { fate }));
  byId("cards").replaceChildren(...cards);
  for (const id of ["sources", "split-sources"]) byId(id).hidden = cards.length === 0;
  document.body.classList.add("report");
}
