import type { RefObject } from "preact";
import { useLayoutEffect, useState } from "preact/hooks";

/** The least time in which a person can notice that a question is a new one. */
const readingMs = 800;

/** Tells every question of the page about a press, since an answer moves other questions to where it was. */
const presses = new EventTarget();

/**
 * Keeps a press that was meant for something else from answering a question. The element is `readable` once it has been
 * in view for a moment without a press, so pressing on and on answers nothing.
 */
export function useReadingTime(element: RefObject<HTMLElement | null>) {
  const [readable, setReadable] = useState(false);
  useLayoutEffect(() => {
    let timer: ReturnType<typeof setTimeout> | undefined;
    let inView = false;
    const startOver = () => {
      clearTimeout(timer);
      setReadable(false);
      if (inView && !document.hidden) timer = setTimeout(() => setReadable(true), readingMs);
    };
    // Ctrl+Enter may have just sent a draft, and a second one is then no answer.
    const onKeyDown = ({ key, ctrlKey, metaKey }: KeyboardEvent) =>
      key === "Enter" && (ctrlKey || metaKey) && startOver();
    const observer = new IntersectionObserver((entries) => {
      inView = entries.at(-1)?.isIntersecting === true;
      startOver();
    });
    if (element.current) observer.observe(element.current);
    presses.addEventListener("press", startOver);
    document.addEventListener("keydown", onKeyDown);
    document.addEventListener("visibilitychange", startOver);
    return () => {
      clearTimeout(timer);
      observer.disconnect();
      presses.removeEventListener("press", startOver);
      document.removeEventListener("keydown", onKeyDown);
      document.removeEventListener("visibilitychange", startOver);
    };
  }, []);
  const unlessEarly = (answer: () => void) => {
    presses.dispatchEvent(new Event("press"));
    if (readable) answer();
  };
  return { readable, unlessEarly };
}
