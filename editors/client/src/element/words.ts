// The element's own words, in the server's languages. The German and the Japanese are model-translated.
const translations = {
  Allow: { de: "Erlauben", ja: "許可" },
  "Allow for this chat": { de: "Für diesen Chat erlauben", ja: "このチャットで許可" },
  "Always allow": { de: "Immer erlauben", ja: "常に許可" },
  Announcements: { de: "Ansagen", ja: "通知" },
  Answer: { de: "Antworten", ja: "回答" },
  Approval: { de: "Freigabe", ja: "承認" },
  "Beyond the sandbox: {}": { de: "Über die Sandbox hinaus: {}", ja: "サンドボックス外の権限: {}" },
  blocked: { de: "blockiert", ja: "ブロック" },
  "changed settings": { de: "Einstellungen geändert", ja: "設定を変更" },
  Commands: { de: "Befehle", ja: "コマンド一覧" },
  Details: { de: "Details", ja: "詳細" },
  "Dismiss all": { de: "Alle ausblenden", ja: "すべて閉じる" },
  "Errors: {}": { de: "Fehler: {}", ja: "エラー: {}" },
  "In {}": { de: "In {}", ja: "場所: {}" },
  "It asks: {}": { de: "Die Frage: {}", ja: "質問: {}" },
  "Let the model stop this command?": {
    de: "Darf das Modell diesen Befehl beenden?",
    ja: "このコマンドをモデルに停止させますか?",
  },
  "Message for the model": { de: "Nachricht an das Modell", ja: "モデルへのメッセージ" },
  "Open {}": { de: "{} öffnen", ja: "{} を開く" },
  "Other questions: {}": { de: "Weitere Fragen: {}", ja: "他の質問: {}" },
  "Remove the finished chips. Their results are not sent.": {
    de: "Beendete Chips entfernen. Ihre Ergebnisse werden nicht gesendet.",
    ja: "終了したチップを削除します。結果は送信されません。",
  },
  "Run again": { de: "Erneut ausführen", ja: "再実行" },
  "Run this command?": { de: "Diesen Befehl ausführen?", ja: "このコマンドを実行しますか?" },
  "Show fewer": { de: "Weniger anzeigen", ja: "表示を減らす" },
  Skip: { de: "Überspringen", ja: "スキップ" },
  "Skip and say why": { de: "Mit Begründung überspringen", ja: "理由を伝えてスキップ" },
  "The model goes on when it ends": { de: "Danach macht das Modell weiter", ja: "終了するとモデルが続行します" },
  "Type this into {}?": { de: "Dies an {} senden?", ja: "これを {} に入力しますか?" },
  "Warnings: {}": { de: "Warnungen: {}", ja: "警告: {}" },
  "{} lines": { de: "{} Zeilen", ja: "{} 行" },
  "{} more": { de: "{} weitere", ja: "他 {} 件" },
};

/** Gives a text in the page's language, or else in English, with `value` in the place of `{}`. */
export function t(english: keyof typeof translations, value: string | number = ""): string {
  const [language] = document.documentElement.lang.toLowerCase().split("-");
  const text = language === "de" || language === "ja" ? translations[english][language] : english;
  return text.replace("{}", () => String(value));
}
