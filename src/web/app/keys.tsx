import { QuestionIcon } from '@primer/octicons-react';
import { useState } from 'react';
import { useHotkeys } from 'react-hotkeys-hook';
import { navigate } from 'wouter/use-browser-location';
import { address } from './data/address.js';
import { Dialog } from './parts/controls.js';

const KEYS: [string[], string][] = [
  [['j', 'k'], 'Next or previous item, file or task'],
  [['Enter'], 'Open it'],
  [['↓', '↑'], 'Next or previous line of a diff'],
  [['Ctrl', 'Enter'], 'Send what you have written'],
  [['i'], 'Go to the inbox'],
  [['n'], 'New task'],
  [['p'], 'New plan'],
  [['?'], 'Show these keys'],
];

/** Moves the focus among the elements that are marked `data-stop`, from wherever it is. */
function step(by: 1 | -1): void {
  const here = document.activeElement ?? document.body;
  const stops = [...document.querySelectorAll<HTMLElement>('[data-stop]')];
  const side = by > 0 ? Node.DOCUMENT_POSITION_FOLLOWING : Node.DOCUMENT_POSITION_PRECEDING;
  const next = stops.filter((stop) => here.compareDocumentPosition(stop) & side).at(by > 0 ? 0 : -1);
  next?.focus({ preventScroll: true });
  next?.scrollIntoView({ block: 'center' });
}

/** A field can vanish under the user's hands. What follows is text until they click, send, or press Tab or Escape. */
let isTyping = false;
const noteTyping = (event: Event) => {
  const { type, key, ctrlKey, metaKey, target } = event as KeyboardEvent;
  if (type === 'input') isTyping = target instanceof HTMLTextAreaElement;
  else if (type === 'pointerdown' || ['Tab', 'Escape'].includes(key) || ctrlKey || metaKey) isTyping = false;
};
for (const type of ['input', 'keydown', 'pointerdown']) addEventListener(type, noteTyping, { capture: true });

const OPTIONS = {
  useKey: true,
  preventDefault: true,
  ignoreEventWhen: () => isTyping || document.querySelector('dialog[open]') !== null,
};

export function Keys() {
  const [isShown, setShown] = useState(false);
  const show = () => setShown(true);
  useHotkeys('j', () => step(1), OPTIONS);
  useHotkeys('k', () => step(-1), OPTIONS);
  useHotkeys('i', () => navigate(address('/')), OPTIONS);
  useHotkeys('n', () => navigate(address('/new')), OPTIONS);
  useHotkeys('p', () => navigate(address('/new/plan')), OPTIONS);
  useHotkeys('?', show, { ...OPTIONS, ignoreModifiers: true });
  return (
    <>
      <button type="button" className="icon-button wide-only" aria-label="Keyboard shortcuts" onClick={show}>
        <QuestionIcon />
      </button>
      {isShown && (
        <Dialog title="Keyboard shortcuts" onClose={() => setShown(false)}>
          <dl className="keys">
            {KEYS.map(([keys, does]) => (
              <div key={does}>
                <dt>{does}</dt>
                <dd>
                  {keys.map((key) => (
                    <kbd key={key}>{key}</kbd>
                  ))}
                </dd>
              </div>
            ))}
          </dl>
        </Dialog>
      )}
    </>
  );
}
