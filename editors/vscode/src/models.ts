import * as vscode from "vscode";
import type { ViewState } from "./messages.js";

const key = "model";
const idOf = (model: vscode.LanguageModelChat) => `${model.vendor}/${model.id}`;

/** The models that VS Code offers, and the person's choice among them. */
export class Models {
  constructor(private readonly memento: vscode.Memento) {}

  /** The chosen model if it is on offer, else the first. */
  async current(): Promise<vscode.LanguageModelChat | undefined> {
    return this.pick(await vscode.lm.selectChatModels());
  }

  async select(id: string): Promise<void> {
    await this.memento.update(key, id);
  }

  async viewState(): Promise<Pick<ViewState, "models" | "modelId">> {
    const models = await vscode.lm.selectChatModels();
    const current = this.pick(models);
    return {
      models: models.map((model) => ({ id: idOf(model), name: model.name })),
      modelId: current ? idOf(current) : "",
    };
  }

  private pick(models: vscode.LanguageModelChat[]): vscode.LanguageModelChat | undefined {
    return models.find((model) => idOf(model) === this.memento.get(key)) ?? models[0];
  }
}
