import { messageOf } from '../domain/errors.js';
import { INBOX_KINDS, type InboxItem } from '../domain/inbox.js';
import { readInbox } from '../work/inbox.js';
import type { ClientContext } from './context.js';

/** This home's items and, on a cluster, those of other hosts that concern it. */
export async function inbox(context: ClientContext): Promise<InboxItem[]> {
  const own = await context.withWorks((works) => readInbox(works, context.notice));
  try {
    if (!(await context.server()).connection) return own;
    const items = await (await import('./remote-inbox.js')).withOtherHosts(context, own);
    return items.sort((a, b) => INBOX_KINDS.indexOf(a.kind) - INBOX_KINDS.indexOf(b.kind));
  } catch (error) {
    context.notice(`Only this host's work is shown. ${messageOf(error)}`);
    return own;
  }
}
