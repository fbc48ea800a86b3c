import type { ButtonHTMLAttributes } from "preact";
import { Icon } from "./icon.js";

interface Props extends ButtonHTMLAttributes<HTMLButtonElement> {
  onPress: () => void;
}

/** A button that acts once for a double click or a held key, whose second press would hit what took its place. */
export function Button({ onPress, ...rest }: Props) {
  return (
    <button
      {...rest}
      onClick={(event) => {
        if (event.detail < 2) onPress();
      }}
      onKeyDown={(event) => {
        if (event.repeat && event.key === "Enter") event.preventDefault();
      }}
    />
  );
}

/** `subject` tells a screen reader which of several such buttons this is. */
export function IconButton(props: { icon: string; label: string; subject?: string; onPress: () => void }) {
  const { icon, label, subject, onPress } = props;
  return (
    <Button aria-label={subject ? `${label}: ${subject}` : label} title={label} onPress={onPress}>
      <Icon name={icon} />
    </Button>
  );
}
