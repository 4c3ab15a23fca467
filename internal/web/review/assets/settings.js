// The reader's choices. They are cookies because those, unlike local storage, outlast a change of port.

const read = (name) => document.cookie.match(`(?:^|; )undofs-${name}=(\\w+)`)?.[1];

function write(name, value) {
  const year = 365 * 24 * 60 * 60;
  document.cookie = `undofs-${name}=${value}; path=/; max-age=${year}; samesite=strict`;
}

export const settings = { sideBySide: read("layout") === "split" };

document.documentElement.style.colorScheme = read("theme") ?? "";

export function toggleLayout() {
  settings.sideBySide = !settings.sideBySide;
  write("layout", settings.sideBySide ? "split" : "unified");
}

/** Switches between the system's theme and the other one. */
export function toggleTheme() {
  const style = document.documentElement.style;
  const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  const wanted = (style.colorScheme || system) === "dark" ? "light" : "dark";
  style.colorScheme = wanted === system ? "" : wanted;
  write("theme", style.colorScheme);
}
