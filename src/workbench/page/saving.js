// The Save and Download buttons.

class Saver {
  #isSaving = false;
  #pane;
  #canSave;

  /**
   * @param {RulesPane} pane
   * @param {boolean} canSave Whether a file was named for the rules.
   */
  constructor(pane, canSave) {
    this.#pane = pane;
    this.#canSave = canSave;
    byId("save").textContent = canSave ? "Save" : "Download";
    byId("download").hidden = !canSave;
    byId("save").addEventListener("click", () => this.#pressed());
    byId("download").addEventListener("click", () => this.#download());
    addEventListener("keydown", (event) => {
      if (event.key !== "s" || !(event.ctrlKey || event.metaKey)) return;
      event.preventDefault();
      this.#pressed();
    });
  }

  #download() {
    download(this.#pane.name, this.#pane.text);
  }

  async #pressed() {
    if (!this.#canSave) return this.#download();
    if (this.#isSaving) return;
    this.#isSaving = true;
    try {
      await this.#save({ text: this.#pane.text, replaces: this.#pane.onDisk, even_if_read_only: false });
      showNotices("saving", []);
    } catch (/** @type {any} */ error) {
      const offer = html("button", { id: "download-instead", click: () => this.#download() }, "Download them");
      showNotices("saving", [notice(`The rules are not saved. ${error.message} `, "bad", offer)]);
    }
    this.#isSaving = false;
  }

  /**
   * Each answer leads to a new request, so the file is checked again just before it is written.
   * @param {{text: string, replaces: string, even_if_read_only: boolean}} request
   */
  async #save(request) {
    const pane = this.#pane;
    /** @type {{outcome: string, on_disk: string}} */
    const { outcome, on_disk: theirs } = await post("save", request);
    if (outcome === "saved") {
      pane.saved(request.text);
    } else if (outcome === "read-only") {
      const answer = await ask(`${pane.name} is read-only`, [], { replace: "Replace it anyway", download: "Download" });
      if (answer === "replace") await this.#save({ ...request, even_if_read_only: true });
      if (answer === "download") this.#download();
    } else {
      const answer = await askAboutConflict(pane.name, request.text, theirs);
      if (answer === "theirs") pane.loadFromDisk(theirs);
      if (answer === "mine") {
        pane.rescue(theirs);
        await this.#save({ ...request, replaces: theirs });
      }
    }
  }
}
