import assert from "node:assert/strict";
import { fileURLToPath } from "node:url";
import type { ServerAction } from "chipd-client";
import type { Scenarios } from "../harness/editor.js";
import { eventually } from "../harness/wait.js";

export const element: Scenarios = {
  async "the client's element works in a plain page, in its language, with only the buttons on offer"(editor) {
    const page = await editor.page.context().newPage();
    const policy = `<meta http-equiv="Content-Security-Policy" content="default-src 'none'; script-src 'unsafe-inline'">`;
    await page.setContent(`<html lang="de-CH">${policy}<chipd-chips></chipd-chips>`);
    await page.addScriptTag({ path: fileURLToPath(import.meta.resolve("chipd-client/element")), type: "module" });
    const row = page.locator("chipd-chips");
    editor.server.askBefore("tee");
    await editor.runAsAgent("echo yes | tee element.txt", { guard: true });

    await editor.asOutsider(async (client) => {
      await page.exposeFunction("act", (action: ServerAction) => client.act(action));
      await page.evaluate(`addEventListener("chipaction", (event) => act(event.detail))`);
      await page.waitForFunction(`customElements.get("chipd-chips")`);
      const shown: Promise<unknown>[] = [];
      const subscription = client.chips.subscribe(({ chips }) =>
        shown.push(row.evaluate((node, chips) => void Object.assign(node, { chips }), chips)),
      );
      await row.getByRole("button", { name: "Erlauben", exact: true }).click();
      await row.locator('[data-icon="check"]').waitFor();
      subscription.dispose();
      await Promise.all(shown);
    });

    assert.equal(await eventually(() => editor.read("element.txt")), "yes\n");
    assert.equal(await row.getByRole("button").count(), 2, "the chip's face and Dismiss");
    await page.close();
  },
};
