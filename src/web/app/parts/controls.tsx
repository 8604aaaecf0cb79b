import { type Icon, LinkExternalIcon, XIcon } from '@primer/octicons-react';
import {
  type ComponentProps,
  type FormEvent,
  type KeyboardEvent,
  type MouseEvent,
  type ReactNode,
  useEffect,
  useRef,
} from 'react';
import { Sign } from './marks.js';

type ButtonProps = ComponentProps<'button'> & { icon?: Icon; busy?: boolean; tone?: 'primary' | 'merge' | 'danger' };

export const Button = ({ icon: Glyph, busy, tone, children, disabled, ...rest }: ButtonProps) => (
  <button type="button" className={`button ${tone ?? ''}`} disabled={disabled || busy} aria-busy={busy} {...rest}>
    {busy ? <Sign mark="busy" size={14} /> : Glyph && <Glyph size={14} />}
    {children}
  </button>
);

/** Ctrl-Enter sends it from any of its fields. */
export function Form({ onSend, ...rest }: ComponentProps<'form'> & { onSend(): void }) {
  const onSubmit = (event: FormEvent) => {
    event.preventDefault();
    onSend();
  };
  const onKeyDown = ({ key, ctrlKey, metaKey, target, currentTarget }: KeyboardEvent<HTMLFormElement>) => {
    const isSend = key === 'Enter' && (ctrlKey || metaKey) && (target as Element).matches('textarea, input, select');
    if (isSend) currentTarget.querySelector<HTMLElement>('[type=submit]')?.click();
  };
  return <form onSubmit={onSubmit} onKeyDown={onKeyDown} {...rest} />;
}

/** Open for as long as it is drawn. A button marked `data-closes` closes it, which gives the focus back. */
export function Dialog({ title, onClose, children }: { title: string; onClose(): void; children: ReactNode }) {
  const dialog = useRef<HTMLDialogElement>(null);
  useEffect(() => dialog.current?.showModal(), []);
  const onClick = ({ target }: MouseEvent) => (target as Element).closest('[data-closes]') && dialog.current?.close();
  return (
    // biome-ignore lint/a11y/useKeyWithClickEvents: the clicks come from the buttons inside
    <dialog ref={dialog} aria-label={title} closedby="any" onClose={onClose} onClick={onClick}>
      <div className="section-head">
        <h2>{title}</h2>
        <button type="button" className="icon-button beside" aria-label="Close" data-closes>
          <XIcon />
        </button>
      </div>
      {children}
    </dialog>
  );
}

interface ConfirmProps {
  title: string;
  /** The words on the two buttons. */
  no: string;
  yes: string;
  tone: ButtonProps['tone'];
  onYes(): void;
  onClose(): void;
  children: ReactNode;
}

/** It opens with the focus on Close, so no key that was meant for something else says yes. */
export const Confirm = ({ title, no, yes, tone, onYes, onClose, children }: ConfirmProps) => (
  <Dialog title={title} onClose={onClose}>
    <p className="dim">{children}</p>
    <div className="buttons">
      <Button data-closes>{no}</Button>
      <Button data-closes tone={tone} onClick={onYes}>
        {yes}
      </Button>
    </div>
  </Dialog>
);

/** A link out of the dashboard. Anything but a web address is left out. */
export const Outward = ({ href, children }: { href?: string | null; children: ReactNode }) =>
  href && /^https?:\/\//.test(href) ? (
    <a className="button" href={href} target="_blank" rel="noreferrer">
      {children} <LinkExternalIcon size={14} />
    </a>
  ) : null;
