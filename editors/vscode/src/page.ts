import { randomUUID } from "node:crypto";
import * as vscode from "vscode";
import { language } from "./words.js";

/** Loads a webview's document. Its policy allows our one script, and styles and fonts from `media`; nothing else. */
export function loadPage(webview: vscode.Webview, extension: vscode.Uri, name: "chat" | "chips"): void {
  const media = vscode.Uri.joinPath(extension, "media");
  const nonce = randomUUID();
  const url = (file: string) => webview.asWebviewUri(vscode.Uri.joinPath(media, file)).toString();
  const policy = [
    "default-src 'none'",
    `script-src 'nonce-${nonce}'`,
    `style-src ${webview.cspSource}`,
    `font-src ${webview.cspSource}`,
    "base-uri 'none'",
    "form-action 'none'",
  ].join("; ");
  webview.options = { enableScripts: true, enableForms: false, localResourceRoots: [media] };
  webview.html = `<!DOCTYPE html>
<html lang="${language()}">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${policy}">
<title>chipd</title>
<link rel="stylesheet" href="${url("style.css")}">
</head>
<body><main class="${name}-view"></main><script nonce="${nonce}" src="${url("main.js")}"></script></body>
</html>`;
}
