export const wrapOn = "\x1b[?7h";
const wrapOff = "\x1b[?7l";

/** A stretch of output between line ends, with the returns before it and the line end after it. */
const stretch = /(^|\r|\n)([^\r\n]+)(?=(\r*\n|\r|$))/g;

/**
 * Keeps a line that is drawn again and again, such as a progress bar, on one row. Drawn for a wider terminal it would
 * wrap, and each return would leave a copy behind. It is cut at the edge instead, while other lines still wrap.
 */
export function withoutWrappedRedraws(output: string): string {
  const marked = output.replace(stretch, (whole, before: string, text: string, after: string) => {
    // The start of the output may be the middle of an escape sequence, unless it holds a whole redraw.
    if (before === "" && after !== "\r") return whole;
    const redrawn = after === "\r" || (before === "\r" && after === "");
    return before + (redrawn ? wrapOff : wrapOn) + text;
  });
  return marked.replaceAll("\n", `\n${wrapOn}`);
}
