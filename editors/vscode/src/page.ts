import { randomUUID } from "node:crypto";
import * as vscode from "vscode";

/** The webview's document. Its policy allows our one script, and styles and fonts from `media`; nothing else. */
export function page(webview: vscode.Webview, media: vscode.Uri): string {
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
  return `<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${policy}">
<title>chipd chat</title>
<link rel="stylesheet" href="${url("style.css")}">
</head>
<body><main></main><script nonce="${nonce}" src="${url("main.js")}"></script></body>
</html>`;
}
