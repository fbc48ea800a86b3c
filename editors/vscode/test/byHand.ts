// Starts VS Code with the packaged extension and the scripted model, for a person to try. Ctrl-C ends it.
import { join } from "node:path";
import { CodeServer } from "./harness/codeServer.js";

const server = new CodeServer();
for (const signal of ["SIGINT", "SIGTERM"]) process.once(signal, () => void server.stop().then(() => process.exit()));
console.log(`Open ${await server.start()}`);
console.log(`The model's replies are the JSON list in ${join(server.root, "replies")}`);
console.log(`What it was sent is in ${join(server.root, "requests")}`);
