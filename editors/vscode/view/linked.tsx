import type { ComponentChildren } from "preact";
import type { Place } from "../src/messages.js";
import { post } from "./host.js";
import { splitAtPlaces } from "./places.js";

/** Plain text, in which each file and line opens there. */
export function Linked({ text, callId }: { text: string; callId?: string }) {
  const pieces = splitAtPlaces(text).map(({ text, place }) =>
    place ? (
      <PlaceLink place={place} callId={callId}>
        {text}
      </PlaceLink>
    ) : (
      text
    ),
  );
  return <>{pieces}</>;
}

/** It has no `href`, which VS Code would open in a browser. */
export function PlaceLink({ place, callId, children }: { place: Place; callId?: string; children: ComponentChildren }) {
  const open = () => post({ type: "openPlace", place, callId });
  return (
    <span
      class="place"
      role="link"
      tabIndex={0}
      onClick={open}
      onKeyDown={(event) => {
        if (event.key === "Enter") open();
      }}
    >
      {children}
    </span>
  );
}
