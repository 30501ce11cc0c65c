// What the user is looking at. It is kept in the address, so a reload and the browser's Back return to it.

/**
 * An empty field means the default.
 * @typedef {object} Whereabouts
 * @property {string} function
 * @property {string} target
 * @property {string} fp
 * @property {string} view
 * @property {string} line The selected line of the input, which every view follows.
 * @property {string} value The class in focus.
 * @property {string} from The class that was in focus before it.
 */

class Place {
  /** @type {Whereabouts} */
  static DEFAULT = { function: "", target: "", fp: "", view: "", line: "", value: "", from: "" };

  now = Place.#inAddress();
  /** @type {((changed: Set<string>) => void)[]} */
  #listeners = [];

  constructor() {
    addEventListener("popstate", () => this.#become(Place.#inAddress()));
  }

  /** @returns {Whereabouts} */
  static #inAddress() {
    return { ...Place.DEFAULT, ...Object.fromEntries(new URLSearchParams(location.hash.slice(1))) };
  }

  /** @param {(changed: Set<string>) => void} listener Hears the names of the fields that have changed. */
  listen(listener) {
    this.#listeners.push(listener);
  }

  /**
   * A step that Back undoes.
   * @param {Partial<Whereabouts>} changes
   */
  go(changes) {
    this.#record("pushState", changes);
  }

  /**
   * A change too small for a step of its own.
   * @param {Partial<Whereabouts>} changes
   */
  adjust(changes) {
    this.#record("replaceState", changes);
  }

  /**
   * @param {"pushState" | "replaceState"} method
   * @param {Partial<Whereabouts>} changes
   */
  #record(method, changes) {
    const next = { ...this.now, ...changes };
    if (this.#differences(next).size === 0) return;
    const fields = new URLSearchParams(Object.entries(next).filter(([, value]) => value));
    // Browsers refuse to record very many steps in a row, as when an arrow key is held down.
    ifAllowed(() => history[method](null, "", `#${fields}`));
    this.#become(next);
  }

  /** @param {Whereabouts} next */
  #become(next) {
    const changed = this.#differences(next);
    this.now = next;
    if (changed.size > 0) this.#listeners.forEach((listener) => listener(changed));
  }

  /** @param {Whereabouts} other */
  #differences(other) {
    const names = /** @type {(keyof Whereabouts)[]} */ (Object.keys(Place.DEFAULT));
    return new Set(names.filter((name) => other[name] !== this.now[name]));
  }
}

const place = new Place();

/** @type {(line: number | string) => Partial<Whereabouts>} A line alone, with no class in focus. */
const atLine = (line) => ({ line: String(line), value: "", from: "" });
