// Decides which rows a diff has. Lines count from 0, and ranges leave out their end.

const context = 3;
const shortestGap = 4; // fewer lines take no more room than the row that would hide them

/**
 * Returns the rows of a comparison, each one of:
 *   {old, new}        an unchanged line
 *   {old, new, hunk}  a changed line, or two side by side; either number may be missing
 *   {old, new, gap}   so many hidden lines, from there on
 * opened lists the ranges of old lines that the reader has asked to see.
 */
export function layOut({ hunks, oldLines }, { opened, sideBySide }) {
  const rows = [];
  const end = { oldStart: oldLines };
  let previous = null;
  for (const hunk of [...hunks, end]) {
    const from = previous?.oldEnd ?? 0;
    const shift = (previous?.newEnd ?? 0) - from;
    const shown = [...opened];
    if (previous) shown.push([from, from + context]);
    if (hunk !== end) shown.push([hunk.oldStart - context, hunk.oldStart]);
    addUnchanged(rows, from, hunk.oldStart, shift, shown);
    if (hunk !== end) addHunk(rows, hunk, sideBySide);
    previous = hunk;
  }
  return rows;
}

function addUnchanged(rows, from, to, shift, shown) {
  for (let line = from; line < to;) {
    const hiddenUntil = Math.min(to, ...shown.filter(([, end]) => end > line).map(([start]) => start));
    const gap = hiddenUntil - line;
    if (gap >= shortestGap) {
      rows.push({ old: line, new: line + shift, gap });
      line += gap;
    } else {
      rows.push({ old: line, new: line + shift });
      line++;
    }
  }
}

function addHunk(rows, hunk, sideBySide) {
  const removed = hunk.oldEnd - hunk.oldStart;
  const added = hunk.newEnd - hunk.newStart;
  if (sideBySide) {
    for (let i = 0; i < Math.max(removed, added); i++) {
      rows.push({ old: i < removed ? hunk.oldStart + i : undefined, new: i < added ? hunk.newStart + i : undefined, hunk });
    }
    return;
  }
  for (let i = 0; i < removed; i++) rows.push({ old: hunk.oldStart + i, hunk });
  for (let i = 0; i < added; i++) rows.push({ new: hunk.newStart + i, hunk });
}

/** Where a row lies among the old lines. That outlasts later edits, which change only the new ones. */
export const oldPlace = (row) => row.old ?? row.hunk.oldEnd;

/** Tells a row from all others in its diff, in a way that outlasts edits elsewhere once it has passed shiftKey. */
export function rowKey(row) {
  if (row.old === undefined) return `+${row.new}`;
  return row.gap ? `gap${row.old}` : row.old;
}

/** Returns the key that an added line has after some edits of the new side. */
export function shiftKey(key, shifts) {
  const [prefix, line] = key.split("+");
  const above = line && shifts.findLast((shift) => shift.oldEnd <= Number(line));
  return above ? `${prefix}+${Number(line) + above.newEnd - above.oldEnd}` : key;
}
