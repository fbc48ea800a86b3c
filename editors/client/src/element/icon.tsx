const ring = "M8 1.75a6.25 6.25 0 1 0 0 12.5a6.25 6.25 0 1 0 0-12.5";

/** Strokes on a grid of 16. They are drawn inline, so a page's policy need allow no font or image. */
const paths = {
  spinner: "M8 1.75a6.25 6.25 0 0 1 6.25 6.25",
  ready:
    "M8 7.3a.7.7 0 1 0 0 1.4a.7.7 0 1 0 0-1.4M5.5 5.5a3.5 3.5 0 0 0 0 5M10.5 5.5a3.5 3.5 0 0 1 0 5M3.5 3.5a6.4 6.4 0 0 0 0 9M12.5 3.5a6.4 6.4 0 0 1 0 9",
  input: `${ring}M6.2 6.4a1.8 1.8 0 1 1 2.8 1.5c-.6.4-1 .7-1 1.4M8 11.2v.2`,
  check: "M2.5 8.5l3.5 3.5l7.5-8",
  error: `${ring}M5.8 5.8l4.4 4.4M10.2 5.8l-4.4 4.4`,
  cancelled: `${ring}M3.6 12.4l8.8-8.8`,
  watching: "M1.5 8q6.5-8.5 13 0q-6.5 8.5-13 0M8 6.2a1.8 1.8 0 1 0 0 3.6a1.8 1.8 0 1 0 0-3.6",
  warning: "M8 2l6.5 11.5h-13zM8 6.5v3M8 11.4v.2",
  shield: "M8 1.75q2.5 1.75 5.5 1.75v4q0 4.75-5.5 6.75q-5.5-2-5.5-6.75v-4q3 0 5.5-1.75",
  wake: "M2.5 11.5h11l-1.5-2v-3a4 4 0 0 0-8 0v3zM6.5 13.25a1.6 1.6 0 0 0 3 0",
  cancel: `${ring}M6 6h4v4h-4zM7 7h2v2h-2zM8 7v2`,
  dismiss: "M3.75 3.75l8.5 8.5M12.25 3.75l-8.5 8.5",
  answer: "M6 3l-3.5 3.5l3.5 3.5M2.5 6.5h6.5a4.5 4.5 0 0 1 4.5 4.5v2",
  secret: "M7 7a3.7 3.7 0 1 1 2 2l-1.5 1.5h-1.5v1.5h-1.5v1.75h-2.5v-1.75zM11 4.9v.2",
  openUrl: "M6.5 3h-4v10.5h10.5v-4M9.5 2.5h4v4M13.5 2.5l-6 6",
  runAgain: "M13.5 8a5.5 5.5 0 1 1-1.9-4.15M12.25 1.25v3.25h-3.25",
};

export type IconName = keyof typeof paths;

/** Without a `label` it is decoration, hidden from screen readers. */
export function Icon({ name, label }: { name: IconName; label?: string }) {
  const meaning = label ? ({ role: "img", "aria-label": label } as const) : { "aria-hidden": true };
  return (
    <svg class={`icon ${name}`} viewBox="0 0 16 16" {...meaning}>
      {name === "spinner" && <path d={ring} opacity={0.3} />}
      <path d={paths[name]} />
    </svg>
  );
}
