import type { Client, Diagnostic } from "chipd-client";
import * as vscode from "vscode";

/** Shows the problems that commands have printed in the Problems panel, for as long as a server vouches for them. */
export function showProblems(client: Client): vscode.Disposable {
  const collection = vscode.languages.createDiagnosticCollection("chipd");
  return vscode.Disposable.from(
    client.onNotification("textDocument/publishDiagnostics", ({ uri, diagnostics }) =>
      collection.set(vscode.Uri.parse(uri), diagnostics.map(toDiagnostic)),
    ),
    client.onDidChangeState((state) => {
      if (state.kind !== "running") collection.clear();
    }),
    collection,
  );
}

function toDiagnostic({ range: { start, end }, message, severity, source }: Diagnostic): vscode.Diagnostic {
  const range = new vscode.Range(start.line, start.character, end.line, end.character);
  const level = severity === 1 ? vscode.DiagnosticSeverity.Error : vscode.DiagnosticSeverity.Warning;
  return Object.assign(new vscode.Diagnostic(range, message, level), { source });
}
