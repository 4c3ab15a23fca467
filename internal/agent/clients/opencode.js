// `undofs install` wrote this file, and `undofs uninstall` removes it.
// It sends prompts and tool calls to `undofs hook`, and applies opencode's edit and read rules to the undofs server's tools.
// opencode 1 calls `server`, and opencode 2 calls `setup`.
import { execFile } from "node:child_process";
import { realpathSync } from "node:fs";
import { homedir } from "node:os";
import { relative, resolve } from "node:path";

const command = ["undofs", "hook"];
/** @type {Record<string, "edit" | "read" | undefined>} The action whose rules apply to each of the server's tools. */
const toolActions = {};

const commandDescription = "Undo, redo, list or review this conversation's changes";

/**
 * @typedef {"allow" | "ask" | "deny"} Effect
 * @typedef {{action: string, resource: string, effect: Effect}} Rule
 * @typedef {{path?: string, paths?: string[], source?: string, changes?: ToolInput[], diff?: boolean, id?: number}} ToolInput
 * @typedef {{systemMessage?: string, reason?: string, hookSpecificOutput?: HookSpecificOutput}} HookOutput
 * @typedef {{additionalContext?: string, permissionDecisionReason?: string}} HookSpecificOutput
 * @typedef {{sessionID: string, tool: string, callID: string, input: unknown}} Call
 * @typedef {object} Host The parts of opencode that differ between its versions.
 * @property {string} directory
 * @property {(sessionID: string) => Promise<string | undefined>} getParentID
 * @property {(sessionID: string, text: string) => Promise<unknown>} show Displays text to the person.
 */

/** Runs the hook. It never rejects, because an error would block the agent's call.
 * @param {object} event
 * @returns {Promise<HookOutput>} */
function runHook(event) {
  return new Promise((done, fail) => {
    const options = { timeout: 60_000, windowsHide: true };
    const child = execFile(command[0], command.slice(1), options, (error, output) => (error ? fail(error) : done(output)));
    child.stdin?.on("error", () => {});
    child.stdin?.end(JSON.stringify(event));
  })
    .then((output) => JSON.parse(output || "{}"))
    .catch((error) => ({ systemMessage: `undofs: the hook failed: ${error.message}` }));
}

/** Translates opencode's activity into hook events.
 * @param {Host} host */
function createReporter(host) {
  /** @type {Map<string, string>} The ID of the running turn, by top-level session. */
  const turns = new Map();
  /** @type {Map<string, string>} The top-level session of each session. */
  const roots = new Map();
  /** @type {Promise<HookOutput>} opencode does not await event handlers, so this chain keeps them in order. */
  let queue = Promise.resolve({});

  /** @type {(sessionID: string) => Promise<string>} */
  async function findRoot(sessionID) {
    const parentID = roots.has(sessionID) ? undefined : await host.getParentID(sessionID).catch(() => undefined);
    const root = roots.get(sessionID) ?? (parentID ? await findRoot(parentID) : sessionID);
    roots.set(sessionID, root);
    return root;
  }

  /** @type {(name: string, sessionID: string, members?: object) => Promise<HookOutput>} */
  function send(name, sessionID, members) {
    queue = queue.then(async () => {
      const root = await findRoot(sessionID);
      const identity = { session_id: root, turn_id: turns.get(root), agent_id: root === sessionID ? undefined : sessionID };
      const output = await runHook({ hook_event_name: name, cwd: host.directory, ...identity, ...members });
      const text = [output.systemMessage, output.reason].filter(Boolean).join("\n");
      if (text) await host.show(root, text).catch(() => {});
      return output;
    });
    return queue;
  }

  /** @type {(name: string, call: Call) => Promise<HookOutput>} */
  const sendCall = (name, call) =>
    send(name, call.sessionID, { tool_name: call.tool, tool_use_id: call.callID, tool_input: call.input });

  return {
    /** Returns the note for the model, if any. Throws if the hook has run the prompt as a command.
     * @type {(sessionID: string, messageID: string, prompt: string) => Promise<string | undefined>} */
    async sendPrompt(sessionID, messageID, prompt) {
      const turnID = turns.get(await findRoot(sessionID)) ?? messageID; // a subagent stays in its parent's turn
      const output = await send("chat.message", sessionID, { prompt, turn_id: turnID });
      if (output.reason) throw new Error(output.reason);
      turns.set(sessionID, turnID);
      return output.hookSpecificOutput?.additionalContext;
    },
    /** Returns the command's result, which the person has been shown.
     * @type {(sessionID: string, args: string) => Promise<string | undefined>} */
    runCommand: async (sessionID, args) =>
      (await send("chat.message", sessionID, { prompt: `undofs: ${args || "help"}`, turn_id: undefined })).reason,
    /** Returns the reason to deny the call, if any.
     * @type {(call: Call) => Promise<string | undefined>} */
    beginCall: async (call) => (await sendCall("tool.execute.before", call)).hookSpecificOutput?.permissionDecisionReason,
    /** @type {(call: Call) => Promise<unknown>} */
    endCall: (call) => sendCall("tool.execute.after", call),
    /** @param {string} sessionID */
    async endTurn(sessionID) {
      const turnID = turns.get(sessionID);
      if (turns.delete(sessionID)) await send("session.idle", sessionID, { turn_id: turnID });
    },
  };
}

/** Matches as opencode's rules do: `*` is any text, and `?` is any character.
 * @type {(text: string, pattern: string) => boolean} */
function matchWildcard(text, pattern) {
  const escaped = pattern.replaceAll("\\", "/").replace(/[.+^${}()|[\]]/g, "\\$&");
  const source = escaped.replaceAll("*", ".*").replaceAll("?", ".");
  return new RegExp(`^${source}$`, process.platform === "win32" ? "si" : "s").test(text.replaceAll("\\", "/"));
}

/** @type {(effects: Effect[]) => Effect} */
const findStrictest = (effects) => (effects.includes("deny") ? "deny" : effects.includes("ask") ? "ask" : "allow");

/** Returns the effect of the rules on a call of one of the server's tools. A tool that can reach
 * paths that it does not name, as every writing tool is assumed to, gets the strictest effect of any path.
 * @type {(tool: string, input: ToolInput, rules: Rule[], directory: string, root: string) => Effect} */
function evaluateCall(tool, input, rules, directory, root) {
  /** @type {(action: string) => Effect} */
  const evaluateAnyPath = (action) => {
    const relevant = rules.filter((rule) => matchWildcard(action, rule.action));
    const lastCatchAll = relevant.findLastIndex((rule) => rule.resource === "*");
    return lastCatchAll < 0 ? "deny" : findStrictest(relevant.slice(lastCatchAll).map((rule) => rule.effect));
  };
  /** @type {(path: string) => Effect} */
  const evaluateRead = (path) => {
    const absolute = resolve(directory, path.replace(/^~(?=$|[\\/])/, homedir()));
    try {
      const resources = [relative(root, absolute), relative(realpathSync(root), realpathSync(absolute))];
      const matching = resources.map((resource) =>
        rules.findLast((rule) => matchWildcard("read", rule.action) && matchWildcard(resource, rule.resource)),
      );
      return findStrictest(matching.map((rule) => rule?.effect ?? "ask"));
    } catch {
      return evaluateAnyPath("read"); // the server may resolve the path differently
    }
  };
  if (toolActions[tool] === "edit") {
    // A copy or a move would make its source readable under another name.
    const sources = [input, ...(input.changes ?? [])].flatMap((step) => step.source ?? []);
    return findStrictest([evaluateAnyPath("edit"), ...sources.map(evaluateRead)]);
  }
  if (tool === "undofs_search_content") return evaluateAnyPath("grep");
  if (tool === "undofs_history") return input.diff || input.id ? evaluateAnyPath("read") : "allow";
  return findStrictest([input.path ?? [], input.paths ?? []].flat().map(evaluateRead));
}

/** @type {(tool: string) => string} */
const formatRefusal = (tool) => `This agent's permission rules do not allow ${tool} here. Use the built-in tools instead.`;

/** The entry point for opencode 1. A plugin there cannot ask, so it refuses what the rules would ask about.
 * @param {{client: any, directory: string, worktree: string}} context */
async function server({ client, directory, worktree }) {
  /** @type {(id: string) => Promise<any>} */
  const getSession = async (id) => (await client.session.get({ path: { id } })).data;
  const reporter = createReporter({
    directory,
    getParentID: async (sessionID) => (await getSession(sessionID)).parentID,
    show: async (_, message) =>
      void client.tui.showToast({ body: { message, variant: "info", duration: 15_000 } }).catch(() => {}),
  });
  /** @type {Map<string, string>} */
  const agentNames = new Map();

  /** @type {(sessionID: string) => Promise<Rule[]>} */
  async function listRules(sessionID) {
    /** @type {{name: string, permission: {permission: string, pattern: string, action: Effect}[]}[]} */
    const agents = (await client.app.agents()).data;
    const agent = agents.find(({ name }) => name === agentNames.get(sessionID));
    const rules = [...(agent?.permission ?? []), ...((await getSession(sessionID)).permission ?? [])];
    return rules.map((rule) => ({ action: rule.permission, resource: rule.pattern, effect: rule.action }));
  }

  /** @type {Record<string, (input: any, output: any) => Promise<void>>} */
  const hooks = {
    async config(config) {
      config.command = { undofs: { template: "$ARGUMENTS", description: commandDescription }, ...config.command };
    },
    async "command.execute.before"({ command, sessionID, arguments: args }) {
      // Only an error keeps a command from the model.
      if (command === "undofs") throw new Error(await reporter.runCommand(sessionID, args));
    },
    async "chat.params"({ sessionID, message }) {
      agentNames.set(sessionID, message.agent);
    },
    async "chat.message"({ sessionID }, /** @type {{message: {id: string}, parts: any[]}} */ { message, parts }) {
      const typed = parts.filter((part) => part.type === "text" && !part.synthetic);
      if (typed.length === 0) return;
      const text = await reporter.sendPrompt(sessionID, message.id, typed.map((part) => part.text).join("\n"));
      if (text) parts.push({ id: `${parts.at(-1).id}0`, sessionID, messageID: message.id, type: "text", text, synthetic: true });
    },
    async "tool.execute.before"({ sessionID, tool, callID }, { args }) {
      if (toolActions[tool] && evaluateCall(tool, args, await listRules(sessionID), directory, worktree) !== "allow") {
        throw new Error(formatRefusal(tool));
      }
      const reason = await reporter.beginCall({ sessionID, tool, callID, input: args });
      if (reason) throw new Error(reason);
    },
    async "tool.execute.after"(call) {
      await reporter.endCall({ ...call, input: call.args });
    },
    async event({ event: { type, properties } }) {
      const part = properties?.part;
      // A call that fails gets no tool.execute.after.
      if (part?.type === "tool" && part.state?.status === "error") await reporter.endCall({ ...part, input: part.state.input });
      if (type === "session.idle") await reporter.endTurn(properties.sessionID);
    },
  };
  return hooks;
}

/** The entry point for opencode 2.
 * @param {any} context */
async function setup(context) {
  const directory = context.location.directory;
  const reporter = createReporter({
    directory,
    getParentID: async (sessionID) => (await context.session.get({ sessionID })).parentID,
    // The person sees the description, and the model sees the text.
    show: (sessionID, description) => context.session.synthetic({ sessionID, text: "", description, resume: false }),
  });
  /** @type {Map<string, string>} The reason to deny each running call that has one, by call ID. */
  const denials = new Map();

  /** @type {(sessionID: string, agentID?: string) => Promise<Rule[]>} */
  async function listRules(sessionID, agentID) {
    const session = await context.session.get({ sessionID });
    const agent = await context.agent.get({ agentID: agentID ?? session.agent });
    return [...agent.data.permissions, ...(session.permissions ?? [])];
  }

  await context.command.transform((/** @type {any} */ editor) =>
    editor.add({
      name: "undofs",
      description: commandDescription,
      execute: async (/** @type {any} */ { sessionID, prompt }) => void (await reporter.runCommand(sessionID, prompt.text)),
    }),
  );
  await context.session.hook("prompt", async (/** @type {any} */ { sessionID, messageID, prompt }) => {
    const note = await reporter.sendPrompt(sessionID, messageID, prompt.text);
    if (note) prompt.text += `\n\n${note}`;
  });
  await context.tool.hook("execute.before", async (/** @type {any} */ call) => {
    const reason = await reporter.beginCall({ ...call, callID: call.id });
    if (reason) denials.set(call.id, reason);
  });
  await context.tool.hook("execute.after", async (/** @type {any} */ call) => {
    denials.delete(call.id);
    await reporter.endCall({ ...call, callID: call.id });
  });
  await context.permission.hook("evaluate", async (/** @type {any} */ request) => {
    const { action, sessionID, agent, metadata, source } = request;
    const denial = denials.get(source?.id);
    if (denial) {
      Object.assign(request, { effect: "deny", message: denial }); // `--auto` would approve an ask
    } else if (toolActions[action]) {
      const effect = evaluateCall(action, metadata.input, await listRules(sessionID, agent), directory, directory);
      request.effect = findStrictest([request.effect, effect]);
      if (effect === "deny") request.message = formatRefusal(action);
    }
  });

  const subscription = new AbortController();
  (async () => {
    for await (const { type, data } of context.event.subscribe({ signal: subscription.signal })) {
      if (/^session\.execution\.(succeeded|failed|interrupted)$/.test(type)) await reporter.endTurn(data.sessionID);
    }
  })().catch(() => {}); // the next prompt also ends a turn
  return () => subscription.abort();
}

export default { id: "undofs", server, setup };
