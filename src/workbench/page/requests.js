// Talks to the binary. Addresses are relative, so each carries the token that is in the page's own.

/** @type {() => string} Sixteen hexadecimal digits. */
const randomId = () =>
  [...crypto.getRandomValues(new Uint8Array(8))].map((byte) => byte.toString(16).padStart(2, "0")).join("");

/** The server keeps the work of each open page apart. */
const TAB = randomId();

class RequestError extends Error {
  static FORBIDDEN = 403;
  static SUPERSEDED = 409;

  /**
   * @param {string} message
   * @param {number} [status]
   */
  constructor(message, status) {
    super(message);
    this.status = status;
  }
}

/** @type {(path: string, body: object, options?: RequestInit) => Promise<any>} */
async function post(path, body, options = {}) {
  const silence = () => Promise.reject(new RequestError("The workbench does not answer. Has it been stopped?"));
  const headers = { "Content-Type": "application/json" };
  const request = { method: "POST", headers, body: JSON.stringify({ ...body, tab: TAB }), ...options };
  const response = await fetch(path, request).catch(silence);
  if (response.headers.get("Content-Type") === "application/json") return response.json().catch(silence);
  if (response.status === RequestError.FORBIDDEN) {
    throw new RequestError("The workbench has been started again. Open its new address, which has your drafts.");
  }
  throw new RequestError(await response.text().catch(silence), response.status);
}

/** Requests of which only the newest counts. The binary ends the work for the others. */
class Lane {
  #newest = 0;
  #isBusy = false;
  /** @type {Promise<unknown>} The last cancellation, which must not overtake the next request. */
  #stopping = Promise.resolve();
  #path;
  #name;

  /** @param {string} path */
  constructor(path, name = path) {
    this.#path = path;
    this.#name = name;
  }

  /**
   * @param {object} body
   * @returns {Promise<any>} Null if it was cancelled, or a later request has taken its place.
   */
  async ask(body, mayRepeat = true) {
    const number = ++this.#newest;
    this.#isBusy = true;
    try {
      await this.#stopping;
      const answer = number === this.#newest ? await post(this.#path, { ...body, lane: this.#name }) : null;
      return number === this.#newest ? answer : null;
    } catch (/** @type {any} */ error) {
      if (number !== this.#newest) return null;
      // An older request may have reached the server last.
      if (error.status === RequestError.SUPERSEDED && mayRepeat) return await this.ask(body, false);
      throw error;
    } finally {
      if (number === this.#newest) this.#isBusy = false;
    }
  }

  cancel() {
    this.#newest++;
    if (this.#isBusy) this.#stopping = post("stop", { lane: this.#name }).catch(() => null);
    this.#isBusy = false;
  }
}
