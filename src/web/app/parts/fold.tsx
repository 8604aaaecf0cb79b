import { ChevronRightIcon } from '@primer/octicons-react';
import { type ReactNode, useState } from 'react';

interface FoldProps {
  summary: ReactNode;
  /** Whether it is open as long as the user has not said. */
  open?: boolean;
  className?: string;
  children: ReactNode;
}

/** Its content is not made, and so not fetched, while it is closed. */
export function Fold({ summary, open = false, className = '', children }: FoldProps) {
  const [chosen, setChosen] = useState<boolean>();
  const isOpen = chosen ?? open;
  return (
    <details
      className={`fold ${className}`}
      open={isOpen}
      onToggle={({ currentTarget }) => currentTarget.open !== isOpen && setChosen(currentTarget.open)}
    >
      <summary data-stop>
        <ChevronRightIcon className="chevron" size={14} />
        {summary}
      </summary>
      {isOpen && children}
    </details>
  );
}
