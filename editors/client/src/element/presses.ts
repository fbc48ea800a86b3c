/** Makes the buttons below `root` act once for a double click or a held key, whose second press would hit what took their place. */
export function ignoreRepeatedPresses(root: Node): void {
  const ignore = (event: Event) => {
    if (!(event.target instanceof Element && event.target.closest("button"))) return;
    event.preventDefault();
    event.stopPropagation();
  };
  const onClick = (event: Event) => {
    if ((event as MouseEvent).detail > 1) ignore(event);
  };
  const onKeyDown = (event: Event) => {
    const { repeat, key } = event as KeyboardEvent;
    if (repeat && key === "Enter") ignore(event);
  };
  root.addEventListener("click", onClick, { capture: true });
  root.addEventListener("keydown", onKeyDown, { capture: true });
}
