// Keeps what has been typed but not saved.
//
// The server holds the drafts on disk. Until it has a change, the browser's storage holds that, so what is typed while
// the server is stopped reaches the next one on the same port.

class DraftStore {
  static PREFIX = "aie-eqsat.draft.";

  /** @type {Map<string, Draft>} */
  #drafts = new Map();
  /** @type {Set<string>} The drafts whose last change the server lacks. */
  #unsent = new Set();
  #isSending = false;
  /** Whether closing the page could lose a change. */
  #isAtRisk = false;

  /** @param {Draft[]} onDisk */
  constructor(onDisk) {
    for (const draft of onDisk) this.#drafts.set(draft.id, draft);
    const keys = ifAllowed(() => Object.keys(localStorage)) ?? [];
    for (const key of keys.filter((each) => each.startsWith(DraftStore.PREFIX))) {
      const draft = DraftStore.#inBrowser(key);
      if (draft && draft.time >= (this.#drafts.get(draft.id)?.time ?? 0)) this.keep(draft);
    }
    addEventListener("beforeunload", (event) => this.#isAtRisk && event.preventDefault());
  }

  /**
   * @param {string} key
   * @returns {?Draft}
   */
  static #inBrowser(key) {
    return ifAllowed(() => JSON.parse(localStorage.getItem(key) ?? "null"));
  }

  /** @param {string} editor */
  newestFirst(editor) {
    return [...this.#drafts.values()].filter((draft) => draft.editor === editor).sort((a, b) => b.time - a.time);
  }

  /** @param {Draft} draft */
  keep(draft) {
    // Another tab may have a newer text of this draft waiting for the server.
    const waiting = DraftStore.#inBrowser(DraftStore.PREFIX + draft.id);
    if (waiting && waiting.time > draft.time) draft = waiting;
    this.#drafts.set(draft.id, draft);
    const outcome = ifAllowed(() => localStorage.setItem(DraftStore.PREFIX + draft.id, JSON.stringify(draft)));
    if (outcome === null) this.#isAtRisk = true;
    this.#send(draft.id);
  }

  /** @param {string} id */
  forget(id) {
    ifAllowed(() => localStorage.removeItem(DraftStore.PREFIX + id));
    if (this.#drafts.delete(id)) this.#send(id);
  }

  /**
   * One request at a time, so that an older text cannot arrive after a newer one.
   * @param {string} changed
   */
  async #send(changed) {
    this.#unsent.add(changed);
    if (this.#isSending) return;
    this.#isSending = true;
    try {
      for (let id; ([id] = this.#unsent).size > 0;) await this.#sendOne(id);
      this.#isAtRisk = false;
      showNotices("drafts", []);
    } catch (/** @type {any} */ error) {
      this.#isAtRisk = true;
      // If the server is gone, every other request says so already.
      if (error.status)
        showNotices("drafts", [notice(`Your draft is kept only in this browser: ${error.message}`, "doubt")]);
    }
    this.#isSending = false;
  }

  /** @param {string} id */
  async #sendOne(id) {
    const draft = this.#drafts.get(id);
    await (draft ? post("keep", draft) : post("forget", { draft: id }));
    if (this.#drafts.get(id) !== draft) return;
    this.#unsent.delete(id);
    ifAllowed(() => localStorage.removeItem(DraftStore.PREFIX + id));
  }
}

/** The draft of one editor. Each tab writes its own, so two tabs never overwrite each other's. */
class Drafting {
  /** @type {?Draft} */
  #draft = null;
  /** Whether this tab made the draft. One that it only restored is put aside at the first edit, and copied. */
  #isOwn = false;
  #store;
  #editor;
  #memory;

  /**
   * @param {DraftStore} store
   * @param {"input" | "rules"} editor
   * @param {Content} file What the editor holds when there is no draft.
   */
  constructor(store, editor, file) {
    this.#store = store;
    this.#editor = editor;
    this.#memory = `aie-eqsat.tab.${editor}.${file.name}`;
    /** What the editor's text was made from. For the rules, it is what Save expects to find in the file. */
    this.base = file.text;
    /** @type {?{id?: string, isOwn?: boolean}} */
    const remembered = ifAllowed(() => JSON.parse(sessionStorage.getItem(this.#memory) ?? "null"));
    const isOfFile = (/** @type {Draft} */ draft) =>
      draft.base === file.text && (editor === "input" || draft.name === file.name);
    const isWanted = (/** @type {Draft} */ draft) =>
      remembered ? draft.id === remembered.id : !draft.is_shelved && isOfFile(draft);
    this.#become(store.newestFirst(editor).find(isWanted) ?? null, remembered?.isOwn ?? false);
    if (editor === "rules" && this.#draft) this.base = this.#draft.base;
    // A duplicated tab gets a copy of this storage, so ownership is put there only as the page goes away.
    addEventListener("pagehide", () => this.#remember({ id: this.#draft?.id, isOwn: this.#isOwn }));
  }

  /** @returns {?Content} */
  get draft() {
    return this.#draft;
  }

  /** The other drafts of the editor, without repeats. */
  get others() {
    const texts = new Set([this.#draft?.text]);
    return this.#store.newestFirst(this.#editor).filter(({ text }) => !texts.has(text) && texts.add(text));
  }

  /**
   * @param {Content} content
   * @param {boolean} isShipped Whether it is an example as it came, which only a reload should bring back.
   */
  edited(content, isShipped = false) {
    if (!this.#isOwn) this.shelve();
    if (content.text === this.base) return this.discard();
    const draft = { ...this.#draftOf(content, this.#draft?.id ?? randomId()), is_shelved: isShipped };
    this.#store.keep(draft);
    this.#become(draft, true);
  }

  /** Puts the draft aside for the menu to offer, before the editor gets another text. */
  shelve() {
    if (this.#draft) this.#store.keep({ ...this.#draft, is_shelved: true });
    this.#become(null, false);
  }

  discard() {
    if (this.#draft && this.#isOwn) this.#store.forget(this.#draft.id);
    this.#become(null, false);
  }

  /**
   * Keeps a text that is not the editor's, and is about to be overwritten.
   * @param {Content} content
   */
  rescue(content) {
    this.#store.keep({ ...this.#draftOf(content, randomId()), is_shelved: true });
  }

  /**
   * @param {Content} content
   * @param {string} id
   */
  #draftOf({ name, language, text }, id) {
    // The later time wins, so it must grow even if the clock is set back.
    const time = Math.max(Date.now(), (this.#draft?.time ?? 0) + 1);
    return { id, editor: this.#editor, name, language, text, base: this.base, time };
  }

  /**
   * @param {?Draft} draft
   * @param {boolean} isOwn
   */
  #become(draft, isOwn) {
    this.#draft = draft;
    this.#isOwn = isOwn;
    this.#remember({ id: draft?.id });
  }

  /** @param {{id?: string, isOwn?: boolean}} state What a reload of this tab starts from. */
  #remember(state) {
    ifAllowed(() => sessionStorage.setItem(this.#memory, JSON.stringify(state)));
  }
}

/**
 * Fills a menu with texts to open.
 * @type {(menu: HTMLSelectElement, groups: Record<string, (Content | Draft)[]>, open: (content: Content) => void) => void}
 */
function fillMenu(menu, groups, open) {
  const contents = Object.values(groups).flat();
  /** @type {(content: Content | Draft) => HTMLElement} */
  const option = (content) => {
    const time =
      "time" in content && new Date(content.time).toLocaleString([], { dateStyle: "short", timeStyle: "medium" });
    return html("option", {}, time ? `${content.name}, ${time}` : content.name);
  };
  const filled = Object.entries(groups).filter(([, members]) => members.length > 0);
  const optgroups = filled.map(([label, members]) => html("optgroup", { label }, ...members.map(option)));
  menu.replaceChildren(html("option", { hidden: true }, "Open…"), ...optgroups);
  menu.onchange = () => open(contents[menu.selectedIndex - 1]);
}
