// Starts the page as a read-only report.

/** @type {(start: Start, analysis: Analysis) => void} */
function openReport(start, analysis) {
  const results = new Results();
  const { baseline, fates } = start.comparison;
  results.show(analysis, baseline, Object.keys(fates));
  results.notify(analysis.warnings.map((text) => ({ text, tone: "doubt" })));
  byId("mode").textContent = "report";
  byId("status").textContent = start.ir.name;
  byId("fp").setAttribute("disabled", "");
  for (const id of ["ir-panel", "rules", "save"]) byId(id).hidden = true;
  const cards = Object.entries(fates).map(([name, fate]) => ruleCard(html("b", {}, name), fate));
  byId("cards").replaceChildren(...cards);
  byId("sources").hidden = cards.length === 0;
  document.body.classList.add("report");
}
