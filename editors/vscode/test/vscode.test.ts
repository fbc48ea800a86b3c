// Drives the packaged extension in real VS Code. The scenarios share one window, as starting it takes long.
import { mkdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { after, before, test } from "node:test";
import { Editor, screenshots } from "./harness/editor.js";
import { accessibility } from "./scenarios/accessibility.js";
import { approvals } from "./scenarios/approval.js";
import { chats } from "./scenarios/chats.js";
import { chips } from "./scenarios/chips.js";
import { element } from "./scenarios/element.js";
import { folders } from "./scenarios/folders.js";
import { model } from "./scenarios/model.js";
import { problems } from "./scenarios/problems.js";
import { providers } from "./scenarios/providers.js";
import { transcript } from "./scenarios/transcript.js";
import { wakes } from "./scenarios/wakes.js";
import { workbench } from "./scenarios/workbench.js";

const scenarios = {
  ...chips,
  ...model,
  ...providers,
  ...wakes,
  ...transcript,
  ...problems,
  ...approvals,
  ...element,
  ...workbench,
  ...folders,
  ...chats,
  ...accessibility,
};
const editor = new Editor();

rmSync(screenshots, { recursive: true, force: true });
mkdirSync(screenshots);
before(() => editor.start());
after(() => editor.stop());
for (const signal of ["SIGINT", "SIGTERM"]) process.once(signal, () => void editor.stop().then(() => process.exit(1)));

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
