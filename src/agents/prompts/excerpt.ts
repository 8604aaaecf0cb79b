/** The start of a text, in about `bytes` bytes. */
export function head(text: string, bytes: number): string {
  if (Buffer.byteLength(text) <= bytes) return text;
  const start = Buffer.from(text.slice(0, bytes)).subarray(0, bytes).toString();
  return `${start.replace(/\ufffd$/, '')}…`;
}

/** The end of a text, in about `bytes` bytes. */
export function tail(text: string, bytes: number): string {
  if (Buffer.byteLength(text) <= bytes) return text;
  const end = Buffer.from(text.slice(-bytes)).subarray(-bytes).toString();
  return `…${end.replace(/^\ufffd+/, '')}`;
}

/** An item cut shorter than this says too little, so later ones are left out instead. */
const LEAST_SHARE = 300;

/** Items, one after another in about `bytes` bytes. Long ones are cut before any is left out. */
export function fit(items: string[], bytes: number): string {
  const share = Math.max(LEAST_SHARE, fairShare(items, bytes));
  const kept: string[] = [];
  let left = bytes;
  for (const item of items) {
    if (left <= 0) return [...kept, `… and ${items.length - kept.length} more.`].join('\n');
    const excerpt = head(item, share);
    kept.push(excerpt);
    left -= Buffer.byteLength(excerpt) + 1;
  }
  return kept.join('\n');
}

/** The size to which long items must be cut for all to fit, given that short ones need less. */
function fairShare(items: string[], bytes: number): number {
  const sizes = items.map((item) => Buffer.byteLength(item)).sort((a, b) => a - b);
  let left = bytes;
  for (const [index, size] of sizes.entries()) {
    const share = Math.floor(left / (sizes.length - index)) - Buffer.byteLength('…\n');
    if (size > share) return share;
    left -= size + 1;
  }
  return bytes;
}
