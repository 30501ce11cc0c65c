// Talks to the binary. Addresses are relative, so each carries the token that is in the page's own.

/** @type {(path: string, body: object) => Promise<any>} */
async function post(path, body) {
  const request = { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) };
  const response = await fetch(path, request).catch(() => {
    throw new Error("The workbench does not answer. Has it been stopped?");
  });
  if (response.ok) return response.json();
  throw Object.assign(new Error(await response.text()), { status: response.status });
}

/** Requests of which only the newest counts. The binary ends the work for the others. */
class Lane {
  #newest = 0;
  #path;

  /** @param {string} path */
  constructor(path) {
    this.#path = path;
  }

  /**
   * @param {object} body
   * @returns {Promise<any>} Null if a later request has taken its place.
   */
  async ask(body) {
    const number = ++this.#newest;
    try {
      const answer = await post(this.#path, body);
      return number === this.#newest ? answer : null;
    } catch (error) {
      if (number === this.#newest) throw error;
      return null;
    }
  }

  /** Drops the answer that is on its way. */
  forget() {
    this.#newest++;
  }
}
