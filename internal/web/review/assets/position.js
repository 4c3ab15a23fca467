// Saves the reading position of a tab, so that a reload returns to it.

/**
 * @typedef {object} Section
 * @property {HTMLElement} element
 * @property {{id: string}} file
 * @property {(key: string | undefined) => Promise<Element | undefined>} revealRow
 *
 * @typedef {object} Pane
 * @property {Section[]} sections
 * @property {{element: HTMLElement, visible: (elements: ArrayLike<Element>) => HTMLElement[]}} scroller
 *
 * @typedef {{hash: string, fileId: string, rowKey: string | undefined, top: number}} Position
 */

const storageKey = "undofs-position";

/** @param {Pane} pane */
export function savePosition({ scroller, sections }) {
  const [row] = scroller.visible(scroller.element.querySelectorAll("[data-row]"));
  const anchor = row ?? scroller.visible(scroller.element.children)[0];
  const section = sections.find(({ element }) => element.contains(anchor ?? null));
  if (!anchor || !section || scroller.element.scrollTop === 0) return sessionStorage.removeItem(storageKey);
  const rowKey = row?.dataset.row?.split(":")[1];
  /** @type {Position} */
  const position = { hash: location.hash, fileId: section.file.id, rowKey, top: anchor.getBoundingClientRect().top };
  sessionStorage.setItem(storageKey, JSON.stringify(position));
}

/** @param {Pane} pane */
export async function restorePosition({ scroller, sections }) {
  /** @type {Position | null} */
  const position = JSON.parse(sessionStorage.getItem(storageKey) ?? "null");
  const section = sections.find(({ file }) => file.id === position?.fileId);
  if (!position || !section || position.hash !== location.hash) return;
  section.element.scrollIntoView();
  const anchor = (await section.revealRow(position.rowKey)) ?? section.element;
  scroller.element.scrollTop += anchor.getBoundingClientRect().top - position.top;
}
