import * as vscode from "vscode";
import type { ViewState } from "./messages.js";
import { t } from "./words.js";

const key = "model";
export const idOf = (model: vscode.LanguageModelChat) => `${model.vendor}/${model.id}`;

/** The models that VS Code offers, and the person's choice among them. */
export class Models {
  constructor(private readonly memento: vscode.Memento) {}

  /** The chosen model if it is on offer, else the first. */
  async current(): Promise<vscode.LanguageModelChat | undefined> {
    return this.pick(await vscode.lm.selectChatModels());
  }

  /** The model that the picker names. It throws if that one has gone, so that no other gets the prompt unseen. */
  async named(id: string): Promise<vscode.LanguageModelChat> {
    const models = await vscode.lm.selectChatModels();
    const model = id ? models.find((model) => idOf(model) === id) : this.pick(models);
    if (model) return model;
    if (models.length > 0) throw new Error(t("That model is no longer on offer. Choose another, and send again."));
    throw new Error(t("VS Code offers no language model. Add one, or run a command with !command."));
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
