// The bars between panes. Each sets a CSS variable, `--NAME`, to the share of their parent that the pane before it takes.

/** @type {(name: string, orientation: "vertical" | "horizontal") => HTMLElement} */
function splitter(name, orientation) {
  const [LEAST_PERCENT, MOST_PERCENT, PERCENT_PER_KEY] = [5, 90, 3];
  const [start, extent, pointer] = /** @type {["left" | "top", "width" | "height", "clientX" | "clientY"]} */ (
    orientation === "vertical" ? ["left", "width", "clientX"] : ["top", "height", "clientY"]
  );
  const key = `aie-eqsat.pane.${name}`;
  const paneBox = () => /** @type {Element} */ (bar.previousElementSibling).getBoundingClientRect();
  /** @type {(pixels: number) => number} */
  const inPercent = (pixels) =>
    (100 * pixels) / /** @type {Element} */ (bar.parentElement).getBoundingClientRect()[extent];
  /** @type {(percent: number) => void} */
  const resize = (percent) => {
    const bounded = Math.min(Math.max(percent, LEAST_PERCENT), MOST_PERCENT);
    document.documentElement.style.setProperty(`--${name}`, `${bounded}%`);
    bar.ariaValueNow = String(Math.round(bounded));
    ifAllowed(() => localStorage.setItem(key, String(bounded)));
  };
  const bar = html("div", {
    id: `split-${name}`,
    class: `splitter ${orientation}`,
    role: "separator",
    tabindex: 0,
    "aria-label": `Size of the ${name} pane`,
    "aria-orientation": orientation,
    pointerdown: (/** @type {PointerEvent} */ event) => {
      event.preventDefault();
      bar.setPointerCapture(event.pointerId);
    },
    pointermove: (/** @type {PointerEvent} */ event) => {
      if (bar.hasPointerCapture(event.pointerId)) resize(inPercent(event[pointer] - paneBox()[start]));
    },
    keydown: (/** @type {KeyboardEvent} */ event) => {
      const direction = { ArrowLeft: -1, ArrowUp: -1, ArrowRight: 1, ArrowDown: 1 }[event.key];
      if (!direction || event.altKey) return;
      event.preventDefault();
      resize(inPercent(paneBox()[extent]) + direction * PERCENT_PER_KEY);
    },
  });
  const remembered = Number(ifAllowed(() => localStorage.getItem(key)));
  if (remembered > 0) resize(remembered);
  return bar;
}
