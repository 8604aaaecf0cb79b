import { ChevronRightIcon } from '@primer/octicons-react';
import { type ReactNode, useState } from 'react';

interface FoldProps {
  summary: ReactNode;
  /** Whether it is open as long as the user has not said. */
  open?: boolean;
  /** Whether a link has led here. */
  isSought?: boolean;
  className?: string;
  children: ReactNode;
}

/** What stands above may still be loading, so it is held in view until the user scrolls, clicks or types. */
function reveal(element: HTMLElement) {
  element.focus({ preventScroll: true });
  const growth = new ResizeObserver(() => element.scrollIntoView());
  growth.observe(document.body);
  const letGo = () => growth.disconnect();
  for (const type of ['wheel', 'pointerdown', 'keydown']) addEventListener(type, letGo, { once: true });
  return letGo;
}

/** Its content is not made, and so not fetched, while it is closed. */
export function Fold({ summary, open = false, isSought, className = '', children }: FoldProps) {
  const [chosen, setChosen] = useState<boolean>();
  const isOpen = chosen ?? open;
  return (
    <details
      className={`fold ${className}`}
      open={isOpen}
      onToggle={({ currentTarget }) => currentTarget.open !== isOpen && setChosen(currentTarget.open)}
    >
      <summary data-stop ref={isSought ? reveal : undefined}>
        <ChevronRightIcon className="chevron" size={14} />
        {summary}
      </summary>
      {isOpen && children}
    </details>
  );
}
