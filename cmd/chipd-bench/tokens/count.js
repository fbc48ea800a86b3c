// Reads a JSON list of texts on stdin, and prints the list of their lengths in o200k_base tokens.
const { countTokens } = require("gpt-tokenizer/encoding/o200k_base");

const texts = JSON.parse(require("node:fs").readFileSync(0, "utf8"));
console.log(JSON.stringify(texts.map((text) => countTokens(text, { disallowedSpecial: new Set() }))));
