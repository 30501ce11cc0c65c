// Reads the data that the binary put in the page, and starts it.

announceScriptErrors();
/** @type {WorkbenchStart | ReportStart} */
const start = JSON.parse(byId("start").textContent ?? "");
byId("mode").textContent = start.mode;
if (start.mode === "report") openReport(start);
else new Workbench(start);
