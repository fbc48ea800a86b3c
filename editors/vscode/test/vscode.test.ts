// Drives the packaged extension in real VS Code. The scenarios share one window, as starting it takes long.
import { mkdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { after, before, describe, test } from "node:test";
import { Editor, screenshots, type Scenarios } from "./harness/editor.js";
import { accessibility } from "./scenarios/accessibility.js";
import { approvals } from "./scenarios/approval.js";
import { chats, folders } from "./scenarios/chats.js";
import { chips } from "./scenarios/chips.js";
import { element } from "./scenarios/element.js";
import { model } from "./scenarios/model.js";
import { problems } from "./scenarios/problems.js";
import { providers } from "./scenarios/providers.js";
import { transcript } from "./scenarios/transcript.js";
import { wakes } from "./scenarios/wakes.js";
import { workbench } from "./scenarios/workbench.js";

/** Runs the scenarios in order, in one VS Code. */
function inOneEditor(title: string, scenarios: Scenarios): void {
  describe(title, () => {
    const editor = new Editor();
    const stop = () => void editor.stop().then(() => process.exit(1));
    before(async () => {
      for (const signal of ["SIGINT", "SIGTERM"]) process.removeAllListeners(signal).once(signal, stop);
      await editor.start();
    });
    after(() => editor.stop());
    for (const [name, scenario] of Object.entries(scenarios)) {
      test(name, async () => {
        try {
          await editor.reset();
          await scenario(editor);
        } catch (error) {
          const path = join(screenshots, `failed-${name.replace(/\W+/g, "-")}.png`);
          await editor.page.screenshot({ path }).catch(() => undefined); // it must not hide the failure
          await editor.recover().catch(() => undefined);
          throw error;
        }
      });
    }
  });
}

rmSync(screenshots, { recursive: true, force: true });
mkdirSync(screenshots);
inOneEditor("a window on one folder", {
  ...chips,
  ...model,
  ...providers,
  ...wakes,
  ...transcript,
  ...problems,
  ...approvals,
  ...element,
  ...workbench,
  ...chats,
  ...accessibility,
});
inOneEditor("a window whose folders change", folders);
