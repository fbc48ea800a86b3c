import { useLayoutEffect } from "preact/hooks";

/** A key that is pressed with Ctrl, or with Cmd on a Mac. */
interface Chord {
  key: string;
  shift: boolean;
  name: string;
}

const onMac = navigator.userAgent.includes("Mac");

function chord(key: string, shift: boolean): Chord {
  return { key, shift, name: `${onMac ? "Cmd" : "Ctrl"}+${shift ? "Shift+" : ""}${key}` };
}

export const keys = { allow: chord("Enter", false), stop: chord("Backspace", true) };

/** Calls `act` when the chord is pressed anywhere in the view, before any control sees it, and once if it is held. */
export function useKey({ key, shift }: Chord, act: () => void): void {
  useLayoutEffect(() => {
    const listener = (event: KeyboardEvent) => {
      if (event.key !== key || event.shiftKey !== shift || !(onMac ? event.metaKey : event.ctrlKey)) return;
      event.preventDefault();
      if (!event.repeat) act();
    };
    window.addEventListener("keydown", listener, { capture: true });
    return () => window.removeEventListener("keydown", listener, { capture: true });
  });
}
