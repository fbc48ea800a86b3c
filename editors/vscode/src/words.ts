// The extension's own words, in the server's languages. The English text is the key; the others are model-translated.
import de from "./words/de.json" with { type: "json" };
import ja from "./words/ja.json" with { type: "json" };

type English = keyof typeof de;

const catalogues = new Map<string, Record<English, string>>([
  ["de", de],
  ["ja", ja],
]);
let current = "en";

/** Takes a tag such as `de-CH`. A language without a catalogue is English. */
export function setLanguage(tag: string): void {
  const [base = ""] = tag.toLowerCase().split("-");
  current = catalogues.has(base) ? base : "en";
}

export function language(): string {
  return current;
}

/** Translates a text, and puts the values in the places of `{0}`, `{1}` and so on. */
export function t(text: English, ...values: (string | number)[]): string {
  const translated = catalogues.get(current)?.[text] ?? text;
  return translated.replace(/\{(\d)\}/g, (_place, index: string) => String(values[Number(index)]));
}
