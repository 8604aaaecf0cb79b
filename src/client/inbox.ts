import type { InboxItem, InboxKind } from '../domain/inbox.js';
import type { Abortable } from './api.js';
import type { ClientContext } from './context.js';

export type { InboxItem, InboxKind };

export interface InboxCalls {
  /** What needs a person, in every repository of this home, most urgent first. Needs no service. */
  inbox(options?: Abortable): Promise<InboxItem[]>;
}

export const inboxCalls = (context: ClientContext): InboxCalls => ({
  async inbox() {
    const { readInbox } = await import('../work/inbox.js');
    return context.withWorks((works) => readInbox(works, context.notice));
  },
});
