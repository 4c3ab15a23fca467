// Makes the elements of a diff's rows.

import { button, h } from "./dom.js";
import { count } from "./format.js";

const lineNumber = (line, kind = "same") => h(`i.${kind}`, { "data-line": line === undefined ? null : line + 1 });

function text(spans, selector = "code") {
  return h(selector, {}, spans.map((span) => (span.class ? h("span", { class: span.class }, span.text) : span.text)));
}

/** lines has the spans of the row's old and new line. For an unchanged row, the new one serves for both. */
export function unifiedRow(row, lines) {
  let kind = "same";
  if (row.hunk) kind = row.new === undefined ? "del" : "add";
  return h(`div.row.${kind}`, {}, lineNumber(row.old), lineNumber(row.new), text(lines.new ?? lines.old));
}

export function splitRow(row, lines) {
  const half = (side, changed) => {
    if (row[side] === undefined) return [h("i.absent"), h("code.absent")];
    const kind = row.hunk ? changed : "same";
    return [lineNumber(row[side], kind), text(lines[side] ?? lines.new, `code.${kind}.${side}`)];
  };
  return h("div.row.split", {}, half("old", "del"), half("new", "add"));
}

/** How many hidden lines one click shows. */
export const step = 20;

/** A row that stands for hidden lines. open shows a range of them. */
export function gapRow({ old, gap }, oldLines, open) {
  const end = old + gap;
  const some = (name, label, hint, range) => gap > step && button({ name, label, hint, key: "e", kind: "link" }, () => open(range));
  return h("div.gap", {},
    button({ name: "all", label: `Show ${count(gap, "unchanged line")}`, key: "E", hint: "Show them all", kind: "link" }, () => open([old, end])),
    old > 0 && some("down", `↓ ${step}`, "Show the first of them", [old, old + step]),
    end < oldLines && some("up", `↑ ${step}`, "Show the last of them", [end - step, end]));
}
