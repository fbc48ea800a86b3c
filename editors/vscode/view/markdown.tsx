// A reply's Markdown as elements. The parser's tokens are used and its HTML is not, so no text can become markup.
import MarkdownIt from "markdown-it";
import type Token from "markdown-it/lib/token.mjs";
import { h, type ComponentChild } from "preact";
import { useMemo, useState } from "preact/hooks";
import { t } from "../src/words.js";
import { post } from "./host.js";
import { Icon } from "./icon.js";
import { Linked, PlaceLink } from "./linked.js";
import { placeOfTarget } from "./places.js";

const parser = new MarkdownIt({ html: false, linkify: true, breaks: true });
parser.linkify.set({ fuzzyLink: false, fuzzyEmail: false }); // README.md and main.py are no web sites

/** The one tag that counts, since a table's cell has no other way to break a line. */
const lineBreak = /<br ?\/?>/i;

export function Markdown({ text }: { text: string }) {
  return useMemo(() => <>{toElements(withBoxes(parser.parse(text, {})).values())}</>, [text]);
}

/** Takes tokens up to the one that closes their parent. */
function toElements(tokens: IterableIterator<Token>): ComponentChild[] {
  const elements = [];
  for (const token of tokens) {
    if (token.nesting < 0) break;
    elements.push(token.nesting > 0 ? parent(token, toElements(tokens)) : leaf(token));
  }
  return elements;
}

function parent(token: Token, children: ComponentChild[]): ComponentChild {
  if (token.hidden) return children;
  switch (token.type) {
    case "link_open":
      return link(token.attrGet("href") ?? "", children);
    case "heading_open":
      // One level, below the page's own heading, whichever levels the model skips.
      return <h2 class={token.tag}>{children}</h2>;
    case "ordered_list_open":
      return <ol start={Number(token.attrGet("start") ?? 1)}>{children}</ol>;
    case "table_open":
      return (
        <div class="table" role="group" aria-label={t("Table")} tabIndex={0}>
          <table>{children}</table>
        </div>
      );
    default:
      return h(token.tag, { "data-style": token.attrGet("style") }, children);
  }
}

function leaf(token: Token): ComponentChild {
  switch (token.type) {
    case "inline":
      return toElements((token.children ?? []).values());
    case "fence":
    case "code_block":
      return <CodeBlock code={token.content.replace(/\n$/, "")} language={token.info} />;
    case "code_inline":
      return (
        <code>
          <Linked text={token.content} />
        </code>
      );
    case "image":
      return link(token.attrGet("src") ?? "", [token.content || t("Image")]);
    case "softbreak":
    case "hardbreak":
    case "hr":
      return h(token.tag, null);
    default:
      return token.content.split(lineBreak).flatMap((text, index) => (index > 0 ? [<br />, text] : text));
  }
}

/** Gives the items of a task list a box in place of their `[ ]` or `[x]`. */
function withBoxes(tokens: Token[]): Token[] {
  for (const [index, token] of tokens.entries()) {
    const text = token.children?.[0];
    if (tokens[index - 2]?.type !== "list_item_open" || text?.type !== "text") continue;
    text.content = text.content.replace(/^\[ \] /, "☐ ").replace(/^\[x\] /i, "☑ ");
  }
  return tokens;
}

/** A web address opens in the browser and a path in the editor. Any other, such as a command's, is left as text. */
function link(target: string, children: ComponentChild[]): ComponentChild {
  if (/^(https?|mailto):/i.test(target)) {
    return (
      <a href={target} title={target}>
        {children}
      </a>
    );
  }
  const place = placeOfTarget(parser.normalizeLinkText(target));
  return /^#|:/.test(place.path) ? children : <PlaceLink place={place}>{children}</PlaceLink>;
}

function CodeBlock({ code, language }: { code: string; language: string }) {
  const [copied, setCopied] = useState<string>();
  const copy = () => {
    post({ type: "copy", text: code });
    setCopied(code);
  };
  return (
    <div class="code" onMouseLeave={() => setCopied(undefined)}>
      <div class="code-bar">
        <span>{language}</span>
        <button aria-label={t("Copy")} title={t("Copy")} onClick={copy}>
          <Icon name={copied === code ? "check" : "copy"} />
        </button>
      </div>
      <pre role="group" aria-label={t("Code")} tabIndex={0}>
        {code}
      </pre>
    </div>
  );
}
