// `undofs install` wrote this file, and `undofs uninstall` removes it.
// It is a Claude Code mod that adds /undofs, and makes /rewind offer to revert what shell commands changed.

const command = ["undofs", "hook"];

/** The most prompts whose IDs the store keeps, over all sessions. */
const maxStoredPrompts = 2000;
const retryMilliseconds = 300;

/**
 * @typedef {{id: number, promptId?: string, changes: number, undone: number}} Turn A row of `undofs turns --json`.
 * @typedef {{handle: string}} Row A message of the conversation.
 * @typedef {($: any, event: any, next: (event: any) => Promise<any>) => Promise<any>} Hook
 */

/** Sends an event of session to the hook. An undo that it runs counts as the session's own,
 * so the model gets no note: it either sees the command's output or loses the turn.
 * @type {($: any, session: string, members: object) => Promise<{stdout: string, stderr: string}>} */
async function runHook($, session, members) {
  const stdin = JSON.stringify({ session_id: session, cwd: await $.session.root(), ...members });
  return $.process.run(command, { stdin, env: { UNDOFS_SESSION: session }, timeoutMs: 60_000 });
}

/** Runs `undofs: ARGS`, and returns its output.
 * @type {($: any, session: string, args: string) => Promise<string>} */
async function runCommand($, session, args) {
  const { stdout, stderr } = await runHook($, session, { hook_event_name: "UserPromptSubmit", prompt: `undofs: ${args}` });
  const output = JSON.parse(stdout || "{}");
  const text =
    output.reason ?? output.systemMessage ?? (stderr || "Expected undo, redo, turns, diff or review, with flags only.");
  return text.replace(/^undofs: /gm, ""); // Claude Code adds the mod's name
}

/** Runs undofs with the hook's journal and limits.
 * @type {($: any, args: string[]) => Promise<{exitCode: number, stdout: string}>} */
async function runUndofs($, args) {
  const flags = command
    .slice(2)
    .filter((arg, index, all) => !/^--(client|no-prompts)/.test(arg) && all[index - 1] !== "--client");
  return $.process.run([command[0], ...args, ...flags], { cwd: await $.session.root(), timeoutMs: 60_000 });
}

/** Returns the session's turns that changed files, newest first.
 * @type {($: any, session: string) => Promise<Turn[]>} */
async function listTurns($, session) {
  const { stdout } = await runUndofs($, ["turns", "--json", `--session=${session}`]);
  return stdout.split("\n").flatMap((line) => (line ? [JSON.parse(line)] : []));
}

/** Returns the ID that hooks got for the prompt in each row, by the row's handle.
 * @type {($: any) => Promise<Record<string, string>>} */
async function readPromptIds($) {
  return (await $.store.get("promptIds")) ?? {};
}

/** Returns the conversation's rows before the prompt of turn, or undefined if that prompt is not among them.
 * @type {($: any, session: string, turn: Turn) => Promise<Row[] | undefined>} */
async function listRowsBefore($, session, turn) {
  const promptIds = await readPromptIds($);
  /** @type {Row[]} */
  const rows = await $.session.messages({ id: session });
  const index = rows.findIndex((row) => turn.promptId && promptIds[row.handle] === turn.promptId);
  return index < 0 ? undefined : rows.slice(0, index);
}

/** Asks whether to revert what the turns of droppedRows have left in the files, and does so.
 * @type {($: any, session: string, droppedRows: Row[]) => Promise<void>} */
async function offerRevert($, session, droppedRows) {
  await runHook($, session, { hook_event_name: "Stop" }); // scans, so that what "Restore code" has reverted cancels out
  const promptIds = await readPromptIds($);
  const dropped = droppedRows.flatMap((row) => promptIds[row.handle] ?? []);
  const turns = (await listTurns($, session)).filter(
    (turn) => dropped.includes(turn.promptId ?? "") && turn.undone < turn.changes,
  );
  if (turns.length === 0) return;
  const flags = turns.map((turn) => `--turn=${turn.id}`);
  // Exit code 1 means that nothing is left to undo, as when "Restore code" has reverted it all.
  if ((await runUndofs($, ["undo", "--dry-run", "--json", ...flags])).exitCode === 1) return;
  const choices = ["Revert the files", "Keep the files"];
  const question = "The dropped prompts changed files that are not restored, such as by shell commands. Revert those changes?";
  // The rewind has put the dropped prompt in the input box, where Enter would send it instead of answering.
  const draft = await $.prompt.read();
  await retry($, async () => {
    if (!(await $.prompt.fill({ text: "" })).isFilled) throw new Error("a dialog is open");
  }).catch(() => {}); // the person can clear it
  const choice = await $.ui.ask(question, { header: "undofs", options: choices }).catch(() => undefined);
  if (choice === choices[0]) logLines($, await runCommand($, session, `undo ${flags.join(" ")}`));
  await $.prompt.fill({ text: draft.text });
}

/** Calls action until it resolves, at most attempts times.
 * @type {($: any, action: () => Promise<any>, attempts?: number) => Promise<any>} */
async function retry($, action, attempts = 10) {
  try {
    return await action();
  } catch (error) {
    if (attempts === 1) throw error;
    await $.clock.sleep(retryMilliseconds);
    return retry($, action, attempts - 1);
  }
}

/** @type {($: any, text: string) => void} */
function logLines($, text) {
  for (const line of text.split("\n")) $.ui.log(line);
}

/** @param {(event: string, ...matcherAndHook: [Hook] | [object, Hook]) => void} on */
export function register(on) {
  let promptId = "";
  let isOwnRewind = false;
  /** @type {Map<string, string>} The session whose first prompt was undone, by the empty session that replaced it. */
  const clearedSessions = new Map();

  on("session.start", async ($, event, next) => {
    const description = "Undo the last prompt's changes to files, and rewind the conversation";
    await $.command.register({ name: "undofs", description, argumentHint: "undo | redo | turns | diff | review" });
    return next(event);
  });

  on("classic.UserPromptSubmit", async (_, event, next) => {
    promptId = event.prompt_id;
    return next(event);
  });

  on("session.append", async ($, event, next) => {
    if (promptId && !event.agentId && (event.door === "prompt" || event.door === "command")) {
      const entries = [...Object.entries(await readPromptIds($)), [event.uuid, promptId]];
      promptId = "";
      await $.store.set("promptIds", Object.fromEntries(entries.slice(-maxStoredPrompts)));
    }
    return next(event);
  });

  on("command.run", { command: "undofs" }, async ($, event) => {
    const current = await $.session.id();
    const args = event.args.trim();
    const turnsBefore = await listTurns($, current);
    const session = turnsBefore.length === 0 && args.startsWith("redo") ? (clearedSessions.get(current) ?? current) : current;
    const text = await runCommand($, session, args);
    // An undo of a path or of another turn leaves work that the conversation still describes.
    if (!/^undo(\s+(--force|-f|--all))*$/.test(args)) return { text };
    const turns = await listTurns($, session);
    const undone = turns.find((turn) => turn.undone > (turnsBefore.find(({ id }) => id === turn.id)?.undone ?? 0));
    const messages = undone && (await listRowsBefore($, session, undone));
    if (!messages) return { text };
    $.clock.after(retryMilliseconds, async () => {
      const conversation = messages.length > 0 ? { id: session, messages } : { messages };
      isOwnRewind = true;
      // The conversation cannot be replaced until this command has finished.
      const { id, skip } = await retry($, () => $.session.load(conversation)).catch((error) => ({ skip: error.message }));
      isOwnRewind = false;
      if (id) clearedSessions.set(id, session);
      logLines($, id ? text : `The conversation is not rewound: ${skip}`);
    });
    return { text };
  });

  on("session.load", async ($, event, next) => {
    const session = await $.session.id();
    if (isOwnRewind || event.id !== session || !event.messages) return next(event);
    const rows = await $.session.messages({ id: session });
    const result = await next(event);
    if (result.id) $.clock.after(retryMilliseconds, () => offerRevert($, session, rows.slice(event.messages.length)));
    return result;
  });
}
