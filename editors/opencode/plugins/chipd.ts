// The half of chipd's plugin that faces the model: the tools, and results with the next prompt.
import type { Plugin, ToolContext, ToolDefinition } from "@opencode-ai/plugin";
import { Bridge, settings } from "../chipd/bridge.ts";
import { permit } from "../chipd/permission.ts";

/** Below the size at which opencode moves a result to a file. */
const maxBytes = 48_000;
const maxWaitMs = 4 * 60_000;
const approvalWaitMs = 60_000;

/** A tool named "bash" takes the place of opencode's own, and keeps the rules for that. */
const nameOf = (tool: string): string => (tool === "execute" && !settings.besideShell ? "bash" : `chipd_${tool}`);

export const chipd: Plugin = async ({ client, directory }) => {
  const bridge = new Bridge(directory);
  const { tools } = await bridge.call("tools/list", { maxWaitMs });

  /** A subagent works in the chat of the conversation that the user sees. */
  async function conversationOf(session: string): Promise<string> {
    const parent = (await client.session.get({ path: { id: session } })).data?.parentID;
    return parent ? conversationOf(parent) : session;
  }

  async function callTool(name: string, args: Record<string, unknown>, context: ToolContext) {
    const typed = { execute: args.command, process_input: args.text }[name];
    if (typed !== undefined) await permit(bridge, context, typed as string, args.workdir as string | undefined);
    const session = await conversationOf(context.sessionID);
    const limits = { maxBytes, maxWaitMs, approvalWaitMs, lease: true, attach: session === context.sessionID };
    const params = { name, arguments: args, chatTitle: "opencode", ...limits };
    const result = await bridge.call("tools/call", params, session, context.abort);
    const { leaseId, taskIds } = result;
    await bridge.call("attachments/commit", { leaseId, taskIds }, session);
    const output = [result.text, result.attached].filter(Boolean).join("\n\n");
    return { title: result.row.label, output, metadata: { output: result.text } };
  }

  const definitions = tools.map(({ name, description }): [string, ToolDefinition] => [
    nameOf(name),
    {
      description: name === "execute" ? `${settings.besideShell}\n\n${description}`.trim() : description,
      args: {},
      execute: (args, context) => callTool(name, args, context),
    },
  ]);

  return {
    tool: Object.fromEntries(definitions),
    // The host words the schemas, and checks the arguments against them.
    "tool.definition": ({ toolID }, definition) => {
      const tool = tools.find(({ name }) => nameOf(name) === toolID);
      if (tool) Object.assign(definition, { jsonSchema: tool.inputSchema });
      return Promise.resolve();
    },
    "chat.message": async ({ sessionID }, { message, parts }) => {
      try {
        const prepared = await bridge.call("attachments/prepare", { maxBytes, lease: true }, sessionID);
        const text = [prepared.text, ...prepared.notices].filter(Boolean).join("\n\n");
        const id = `${parts.at(-1)?.id ?? `prt_${message.id}`}chipd`; // parts are kept in the order of their ids
        if (text) parts.push({ id, sessionID, messageID: message.id, type: "text", text, synthetic: true });
        await bridge.call("attachments/commit", { leaseId: prepared.leaseId, taskIds: prepared.taskIds }, sessionID);
      } catch {
        // The prompt goes on, and its results stay pending.
      }
    },
    dispose: () => Promise.resolve(bridge.close()),
  };
};
