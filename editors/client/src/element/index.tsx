// The element <chipd-chips>, for a web page. Importing this module defines it.
import { render } from "preact";
import type { ChipAction, EditorAction } from "../actions.js";
import type { Chip } from "../protocol.js";
import { ignoreRepeatedPresses } from "./presses.js";
import { Row } from "./row.js";
import css from "./style.css";

export { ignoreRepeatedPresses };

const sheet = new CSSStyleSheet();
sheet.replaceSync(css);

const defaultMax = 6;

/**
 * One chat's chips, with the questions of those that wait for approval. It sends no request: a press is the event
 * `chipaction`. The event `chipfocuslost` says that the control with the focus is about to go.
 */
export class ChipsElement extends HTMLElement {
  static readonly observedAttributes = ["label", "max", "offers", "allow-keys"];

  /** Takes an action that is on offer away from some chips. Set it before `chips`. */
  withholds?: (kind: EditorAction["kind"], chip: Chip) => boolean = undefined;

  readonly #root = this.attachShadow({ mode: "open" });
  #chips?: readonly Chip[];
  #clockOffsetMs = 0;

  constructor() {
    super();
    this.#root.adoptedStyleSheets = [sheet];
    ignoreRepeatedPresses(this.#root);
  }

  /** A chat's `chips`, set anew at each change. The first list is how things stand, so only its questions are announced. */
  get chips(): readonly Chip[] | undefined {
    return this.#chips;
  }

  set chips(chips: readonly Chip[] | undefined) {
    this.#chips = chips;
    this.#draw();
  }

  /** The server's time in milliseconds. Set it if the server is on another machine, whose clock may differ. */
  get now(): number {
    return Date.now() + this.#clockOffsetMs;
  }

  set now(serverTime: number) {
    this.#clockOffsetMs = serverTime - Date.now();
  }

  /**
   * Presses Allow on the question that shows, for the page's `allow-keys`. Like a click, it does nothing too early. Nor
   * does it while the person writes why they refuse, when those keys mean Send.
   */
  allow(): void {
    this.#root.querySelector<HTMLElement>(".approval:not(:has(input)) .primary")?.click();
  }

  connectedCallback(): void {
    this.#draw();
  }

  disconnectedCallback(): void {
    render(null, this.#root);
  }

  attributeChangedCallback(): void {
    this.#draw();
  }

  #draw(): void {
    if (!this.isConnected || !this.#chips) return;
    const offers = (this.getAttribute("offers") ?? "").split(/[\s,]+/);
    render(
      <Row
        chips={this.#chips}
        label={this.getAttribute("label")}
        max={Number(this.getAttribute("max")) || defaultMax}
        offers={(kind, chip) => offers.includes(kind) && !this.withholds?.(kind, chip)}
        allowKeys={this.getAttribute("allow-keys")}
        now={() => this.now}
        onAction={(action) => this.#fire("chipaction", action)}
        onFocusLost={() => this.#fire("chipfocuslost")}
      />,
      this.#root,
    );
  }

  #fire(type: string, detail?: ChipAction): void {
    this.dispatchEvent(new CustomEvent(type, { detail, bubbles: true }));
  }
}

customElements.define("chipd-chips", ChipsElement);

declare global {
  interface HTMLElementTagNameMap {
    "chipd-chips": ChipsElement;
  }
  interface HTMLElementEventMap {
    chipaction: CustomEvent<ChipAction>;
    chipfocuslost: CustomEvent<null>;
  }
}
