import { useLayoutEffect, useRef } from "preact/hooks";

/** A ref for an element that calls `onLoss` if it is removed with the focus inside. */
export function useFocusLoss<T extends HTMLElement>(onLoss: () => void) {
  const ref = useRef<T>(null);
  useLayoutEffect(() => {
    const element = ref.current;
    return () => {
      if (document.hasFocus() && element?.matches(":focus-within")) onLoss();
    };
  }, []);
  return ref;
}

/** Props that make an element's buttons one stop for Tab, within which the arrow keys, Home and End move. */
export function useOneTabStop() {
  const ref = useRef<HTMLDivElement>(null);
  const last = useRef<EventTarget | null>(null);
  const buttons = () => [...(ref.current?.querySelectorAll("button") ?? [])];
  const markStop = () => {
    const all = buttons();
    const stop = all.find((button) => button === last.current) ?? all[0];
    for (const button of all) button.tabIndex = button === stop ? 0 : -1;
  };
  useLayoutEffect(markStop);
  const onFocusIn = (event: FocusEvent) => {
    last.current = event.target;
    markStop();
  };
  const onKeyDown = (event: KeyboardEvent) => {
    const all = buttons();
    const at = all.findIndex((button) => button === event.target);
    const moves: Partial<Record<string, number>> = {
      ArrowLeft: at - 1,
      ArrowUp: at - 1,
      ArrowRight: at + 1,
      ArrowDown: at + 1,
      Home: 0,
      End: -1,
    };
    const to = moves[event.key];
    if (to === undefined) return;
    event.preventDefault();
    all.at(to % all.length)?.focus();
  };
  return { ref, onFocusIn, onKeyDown };
}
