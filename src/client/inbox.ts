import type { InboxItem, InboxKind } from '../domain/inbox.js';
import { captureEnvironment } from '../run/environment/capture.js';
import type { Abortable } from './api.js';
import type { ClientContext } from './context.js';

export type { InboxItem, InboxKind };

export interface InboxCalls {
  /** What needs a person, in every repository of this home, most urgent first. Needs no service. */
  inbox(options?: Abortable): Promise<InboxItem[]>;
}

export const inboxCalls = ({ home, env, notice }: ClientContext): InboxCalls => ({
  inbox: async () => (await import('../inbox/inbox.js')).readInbox(home, captureEnvironment(env), notice),
});
