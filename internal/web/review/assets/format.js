// Small pieces that every part of the page shows in the same way.

import { h } from "./dom.js";

// Intl would do this and the dates, but it is slow to start, and the page is in English anyway.
export const number = (n) => String(n).replace(/\B(?=(\d{3})+$)/g, ",");

/** The most items that undofs returns in one list. */
export const maxListed = 200;

export const count = (n, noun) => `${number(n)} ${noun}${n === 1 ? "" : "s"}`;

/** The time of day, with the date unless that is today. */
export function when(time) {
  const date = new Date(time);
  const [, month, day] = date.toDateString().split(" ");
  const clock = date.toTimeString().slice(0, "15:04".length);
  const isToday = date.toDateString() === new Date().toDateString();
  return h("time", { datetime: time, title: date.toDateString() }, isToday ? clock : `${Number(day)} ${month}, ${clock}`);
}

export const lineCounts = ({ added, removed }) => h("span.lines", {},
  added > 0 && h("span.plus", {}, `+${number(added)}`), added > 0 && removed > 0 && " ",
  removed > 0 && h("span.minus", {}, `−${number(removed)}`));

export const isPending = ({ state }) => state === "new" || state === "partlyKept";

export const actionMark = (action) => h(`span.action.${action}`, { role: "img", "aria-label": action, title: action });

export const fileName = (file) => h("code.name", {}, !!file.from && [h("bdi", {}, file.from), " → "], h("bdi", {}, file.name), file.isFolder && "/");

/** What an undo leaves alone, why, and the command that would take it back. */
export const leftList = (left) => h("ul.list", {}, left.map((item) => h("li", {}, h("span", {}, item.text),
  !!item.command && h("code.command", {}, item.command))));
