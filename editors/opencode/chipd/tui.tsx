/** @jsxImportSource @opentui/solid */
// The half of chipd's plugin that faces the user: the chips below the prompt.
import type { TuiPlugin, TuiPluginApi, TuiPluginModule } from "@opencode-ai/plugin/tui";
import { createEffect, createSignal, For, Show } from "solid-js";
import type { Chip } from "../../client/src/protocol.ts";
import { Bridge } from "./bridge.ts";
import { Dialogs } from "./dialogs.tsx";

/** The rest are counted, and /chips lists all. */
const maxRows = 5;

const looks = {
  spinner: ["…", "info"],
  ready: ["●", "success"],
  input: ["?", "warning"],
  check: ["✓", "success"],
  error: ["✗", "error"],
  cancelled: ["⊘", "textMuted"],
} as const;

/** The conversation on the screen, or that of the subagent on it. */
function conversation({ route, state }: TuiPluginApi): string | undefined {
  const rootOf = (id: string): string => {
    const parent = state.session.get(id)?.parentID;
    return parent ? rootOf(parent) : id;
  };
  const session = "params" in route.current ? route.current.params?.sessionID : undefined;
  return typeof session === "string" ? rootOf(session) : undefined;
}

function detail({ description, prompt, note, url, icon, lastLine }: Chip): string {
  const address = url && !description.includes(url) && url;
  const parts = [description, address, prompt?.text, note, icon === "spinner" && lastLine];
  return parts.filter(Boolean).join(" · ").replace(/\s+/g, " ");
}

const tui: TuiPlugin = (api) => {
  const bridge = new Bridge(api.state.path.directory || process.cwd());
  const dialogs = new Dialogs(api, bridge);
  const [bySession, setBySession] = createSignal<Record<string, Chip[]>>({});
  const chips = () => bySession()[conversation(api) ?? ""] ?? [];
  const urgency = (chip: Chip) => ["error", "input"].indexOf(chip.icon);
  const sorted = () => chips().toSorted((a, b) => urgency(b) - urgency(a));
  const follow = () => {
    const session = conversation(api);
    if (session) bridge.call("chips/list", {}, session).catch(() => undefined); // the tools say why chipd is gone
  };
  bridge.onChips = (session, chips) => setBySession((all) => ({ ...all, [session]: chips }));
  bridge.onEnd = () => setBySession({});
  api.event.on("session.status", follow); // each step of a turn, which may have started a new host
  api.lifecycle.onDispose(() => bridge.close());

  const run = () => {
    const choices = sorted().map((chip) => ({
      title: `${looks[chip.icon][0]} ${chip.label}`,
      description: chip.description,
      value: () => dialogs.offer(chips().find(({ taskId }) => taskId === chip.taskId) ?? chip),
    }));
    dialogs.choose("Chips", choices);
  };
  api.keymap.registerLayer({
    commands: [
      { name: "chipd.chips", title: "Chips", category: "chipd", namespace: "palette", slashName: "chips", run },
    ],
    bindings: [{ key: "<leader>k", cmd: "chipd.chips", desc: "Chips" }],
  });

  api.slots.register({
    slots: {
      app_bottom: () => {
        createEffect(follow);
        const theme = () => api.theme.current;
        return (
          <Show when={chips().length > 0}>
            <box flexShrink={0} paddingLeft={2} paddingRight={2}>
              <For each={sorted().slice(0, maxRows)}>
                {(chip) => (
                  <box flexDirection="row" gap={1} height={1} onMouseUp={() => dialogs.offer(chip)}>
                    <text flexShrink={0} fg={theme()[looks[chip.icon][1]]}>
                      {looks[chip.icon][0]}
                    </text>
                    <text flexShrink={0} maxWidth="50%" wrapMode="none" truncate fg={theme().text}>
                      {chip.label}
                    </text>
                    <text wrapMode="none" fg={theme().textMuted}>
                      · {detail(chip)}
                    </text>
                  </box>
                )}
              </For>
              <text fg={theme().textMuted}>
                {chips().length > maxRows ? `+${chips().length - maxRows} · ` : ""}/chips or a click to act on one
              </text>
            </box>
          </Show>
        );
      },
    },
  });
  return Promise.resolve();
};

export default { id: "chipd", tui } satisfies TuiPluginModule;
