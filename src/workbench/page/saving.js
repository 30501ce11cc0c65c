// The Save button, and the warning before unsaved rules are lost.

class Saver {
  #editor;
  #start;
  /** The text as it was last loaded or saved. */
  #saved;
  #overwrites = false;

  /**
   * @param {Editor} editor
   * @param {Start} start
   */
  constructor(editor, start) {
    this.#editor = editor;
    this.#start = start;
    this.#saved = editor.text;
    this.#show("");
    byId("save").addEventListener("click", () => this.#save());
    addEventListener("keydown", (event) => {
      if (event.key !== "s" || !(event.ctrlKey || event.metaKey)) return;
      event.preventDefault();
      if (!this.#overwrites) this.#save();
    });
    addEventListener("beforeunload", (event) => editor.text !== this.#saved && event.preventDefault());
  }

  edited() {
    this.#overwrites = false;
    this.#show(this.#editor.text === this.#saved ? "" : "Not saved");
  }

  /** @param {string} status */
  #show(status) {
    byId("saved").textContent = status;
    byId("save").textContent = !this.#start.can_save ? "Download" : this.#overwrites ? "Overwrite" : "Save";
  }

  async #save() {
    const CONFLICT = 409;
    const { text } = this.#editor;
    try {
      if (this.#start.can_save) await post("save", { text, replaces: this.#overwrites ? null : this.#saved });
      else html("a", { href: URL.createObjectURL(new Blob([text])), download: this.#start.rules.name }).click();
      [this.#saved, this.#overwrites] = [text, false];
      this.#show(this.#editor.text === text ? "Saved" : "Not saved");
    } catch (/** @type {any} */ error) {
      this.#overwrites = error.status === CONFLICT;
      this.#show(error.message);
    }
  }
}
