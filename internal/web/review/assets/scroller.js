// A scrolling pane that builds only what is near the screen, and never moves what is being read.

const nearness = 1200; // pixels above and below the screen

export class Scroller {
  #watched = new WeakMap();
  #near = new Set();
  #frame = 0;
  #margin = nearness;

  constructor(element) {
    this.element = element;
    element.addEventListener("scroll", () => this.#lookSoon(), { passive: true });
    new ResizeObserver(() => this.#lookSoon()).observe(element);
  }

  /** Calls report(isNear, height) whenever a child of the pane, or a chunk, comes near the screen or leaves it. */
  watch(element, report) {
    this.#watched.set(element, report);
  }

  unwatch(element) {
    this.#watched.delete(element);
  }

  /** For a moment, builds only what is on the screen, so that it comes sooner. */
  hurry() {
    this.#margin = 0;
    setTimeout(() => {
      this.#margin = nearness;
      this.#lookSoon();
    }, 200);
  }

  #lookSoon() {
    this.#frame ||= requestAnimationFrame(() => this.look());
  }

  /** Tells those that have come or gone. An IntersectionObserver would test every element at every frame. */
  look() {
    this.#frame = 0;
    const near = new Set([this.element.children, this.element.querySelectorAll(".chunk")].flatMap((all) => this.visible(all, this.#margin)));
    const moves = [...this.#near.symmetricDifference(near)].map((element) => ({ element, height: element.getBoundingClientRect().height }));
    this.#near = near;
    if (moves.length) this.steady(() => moves.forEach(({ element, height }) => this.#watched.get(element)?.(near.has(element), height)));
  }

  /** Returns those of some elements, which lie one below the other, that are on the screen or within a margin of it. */
  visible(elements, margin = 0) {
    const { top, bottom } = this.element.getBoundingClientRect();
    const firstThat = (test) => {
      let low = 0;
      for (let high = elements.length; low < high;) {
        const middle = (low + high) >> 1;
        if (test(elements[middle].getBoundingClientRect())) high = middle;
        else low = middle + 1;
      }
      return low;
    };
    return Array.prototype.slice.call(elements, firstThat((box) => box.bottom > top - margin), firstThat((box) => box.top >= bottom + margin));
  }

  /** Runs change, and then scrolls so that the first thing on the screen that is still there lies where it did. */
  steady(change) {
    const anchors = this.#anchors();
    change();
    this.#lookSoon();
    for (const { element, top } of anchors) {
      const same = element.isConnected ? element : this.element.querySelector(`[data-row="${element.dataset.row}"]`);
      if (!same) continue;
      const moved = same.getBoundingClientRect().top - top;
      if (Math.abs(moved) >= 1) this.element.scrollTop += moved;
      return;
    }
  }

  /** The rows and sections on the screen, from the top. One that starts above it comes last, since it may grow there. */
  #anchors() {
    const edge = this.element.getBoundingClientRect().top - 1;
    const anchors = [...this.visible(this.element.querySelectorAll("[data-row]")), ...this.visible(this.element.children)]
      .filter((element) => !element.matches(".appendix"))
      .map((element) => ({ element, top: element.getBoundingClientRect().top }))
      .sort((a, b) => a.top - b.top);
    return [...anchors.filter(({ top }) => top >= edge), ...anchors.filter(({ top }) => top < edge).reverse()];
  }

  /** Scrolls an element to some way below the top, unless it is already well in view. */
  reveal(element, offset) {
    const pane = this.element.getBoundingClientRect();
    const box = element.getBoundingClientRect();
    const inView = box.top >= pane.top + 72 && box.bottom <= pane.bottom - 48;
    if (!inView || offset === 0) this.element.scrollTop += box.top - pane.top - offset;
  }
}
