import { XIcon } from '@primer/octicons-react';
import { Link } from 'wouter';
import type { Mark } from '../../../domain/words.js';
import { Store, useStore } from '../data/store.js';
import { Sign } from './marks.js';

export interface Notice {
  mark: Mark;
  text: string;
  links?: { href: string; text: string }[];
}

const SHOWN_MS = 8000;
const MOST_SHOWN = 3;

const notices = new Store<(Notice & { id: number })[]>([]);
let count = 0;

const dismiss = (id: number) => notices.set(notices.value.filter((notice) => notice.id !== id));

export const dismissFailures = (): void => notices.set(notices.value.filter(({ mark }) => mark === 'good'));

/** Good news goes by itself. The rest stays until it is dismissed, or the user tries something else. */
export function announce(notice: Notice): void {
  const id = ++count;
  notices.set([...notices.value.filter(({ text }) => text !== notice.text), { ...notice, id }].slice(-MOST_SHOWN));
  if (notice.mark === 'good') setTimeout(() => dismiss(id), SHOWN_MS);
}

export function Notices() {
  return (
    <section className="notices" aria-label="Notices" aria-live="polite">
      {useStore(notices).map(({ id, mark, text, links }) => (
        <div key={id} className="notice" role={mark === 'bad' ? 'alert' : 'status'}>
          <Sign mark={mark} />
          <p className="prose">
            {text}
            {links?.map((link) => (
              <Link key={link.href} href={link.href}>
                {link.text}
              </Link>
            ))}
          </p>
          <button type="button" className="icon-button" aria-label="Dismiss" onClick={() => dismiss(id)}>
            <XIcon />
          </button>
        </div>
      ))}
    </section>
  );
}
