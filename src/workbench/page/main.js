// Reads the data that the binary put in the page, and starts it.

/** @type {Start} */
const start = JSON.parse(byId("start").textContent ?? "");
document.title = `${start.ir.name} · aie-eqsat`;
/** @type {HTMLSelectElement} */ (byId("fp")).value = start.fp;
if (start.analysis) openReport(start, start.analysis);
else new Workbench(start);
