// Talks to undofs. Addresses are relative, so they carry the page's token.

/** What was asked about has changed since the page showed it. Nothing was done. */
export class Stale extends Error {}

async function request(address, options) {
  let response;
  try {
    response = await fetch(address, options);
  } catch {
    throw new Error("undofs review has stopped. Run it again, and open the address that it prints.");
  }
  if (response.ok) return response.json();
  const message = (await response.text()).trim();
  throw response.status === 409 ? new Stale(message) : new Error(message);
}

export const get = (name, parameters) => request(`api/${name}?${new URLSearchParams(parameters)}`);

export const post = (name, body) =>
  request(`api/${name}`, { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) });

/** Calls changed whenever the journal has, and connected with the error or with null. A hidden page asks nothing. */
export async function follow(stamp, { changed, connected }) {
  for (;;) {
    if (document.hidden) await new Promise((resume) => document.addEventListener("visibilitychange", resume, { once: true }));
    try {
      const answer = await get("wait", { stamp });
      if (answer !== stamp) await changed();
      stamp = answer;
      connected(null);
    } catch (error) {
      connected(error);
      stamp = "";
      await new Promise((resume) => setTimeout(resume, 2000));
    }
  }
}
