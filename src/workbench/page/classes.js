// The classes of one e-graph, fetched a page at a time as they are needed.

class Classes {
  /** @type {Map<number, EClass[]>} */
  #pages = new Map();
  /** @type {Set<number>} The pages that `get` has missed. */
  #missed = new Set();
  #picture;
  #fetchPage;

  /**
   * @param {Picture} picture
   * @param {PageSource} fetchPage
   */
  constructor(picture, fetchPage) {
    this.#picture = picture;
    this.#fetchPage = fetchPage;
  }

  /**
   * @param {number} id
   * @returns {EClass | undefined} Undefined if it has not been fetched, or lies beyond what was kept of a huge module.
   */
  get(id) {
    if (id >= this.#picture.class_count) return undefined;
    const page = Math.floor(id / this.#picture.page_size);
    if (!this.#pages.has(page)) this.#missed.add(page);
    return this.#pages.get(page)?.[id % this.#picture.page_size];
  }

  /**
   * Repeats some work until it has had every class that it asks for.
   * @template T
   * @param {() => T} work
   */
  async with(work) {
    for (;;) {
      this.#missed.clear();
      const result = work();
      if (this.#missed.size === 0) return result;
      const fetches = [...this.#missed].map(async (page) => {
        this.#pages.set(page, await this.#fetchPage(this.#picture.first_page + page));
      });
      await Promise.all(fetches);
    }
  }

  /**
   * Class numbers change with every edit, so the address of a class also holds a mark of its graph.
   * @param {number} id
   */
  addressOf(id) {
    return `${this.#picture.class_count}.${id}`;
  }

  /**
   * @param {string} address
   * @returns {number | undefined} Undefined for a class of another graph.
   */
  at(address) {
    const [count, id] = address.split(".").map(Number);
    return count === this.#picture.class_count && Number.isInteger(id) && id >= 0 ? id : undefined;
  }
}
