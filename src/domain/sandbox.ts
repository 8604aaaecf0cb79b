/** The `[sandbox]` table: what a sandboxed run gets beyond the defaults. */
export interface Sandbox {
  /** The internet, nothing, or these hosts and the agent's provider. In a list, "*" is the internet. */
  network: boolean | string[];
  ports: number[];
  read: string[];
  write: string[];
  env: string[];
}

export const NO_GRANTS: Sandbox = { network: true, ports: [], read: [], write: [], env: [] };

/** A repository's own gaffer.toml can grant itself anything, so all is listed. */
export function describeSandbox(sandbox: Sandbox | undefined): string {
  if (!sandbox) return 'Not sandboxed: agents and checks can do all that you can.';
  const { network, ...lists } = sandbox;
  const settings = [
    ...(network === true ? [] : [['network', network] as const]),
    ...Object.entries(lists).filter(([, items]) => items.length > 0),
  ].map(([key, value]) => settingLine(key, value));
  return settings.length === 0 ? 'Sandboxed.' : `Sandboxed, with: ${settings.join('; ')}.`;
}

/** What a user is told as work starts: nothing, where the sandbox is as it comes. */
export function noticeOfSandbox(sandbox: Sandbox | undefined, notice: (message: string) => void): void {
  const description = describeSandbox(sandbox);
  if (description !== describeSandbox(NO_GRANTS)) notice(description);
}

/** Names something that was refused, and the line that allows it besides all that is granted already. */
export function refusalOf(what: string, granted: Sandbox, key: keyof Sandbox, ...items: (string | number)[]): string {
  const before = granted[key] === true ? ['*'] : granted[key] || [];
  return `The sandbox refused ${what}. To allow it, set under [sandbox]: ${settingLine(key, [...before, ...items])}`;
}

/** A key and its value, as in gaffer.toml. */
const settingLine = (key: string, value: boolean | (string | number)[]): string =>
  `${key} = ${Array.isArray(value) ? `[${value.map((item) => JSON.stringify(item)).join(', ')}]` : value}`;
