// What the walls are built from, on Linux and on macOS alike.
import { generateProxyEnvVars } from './library.js';
import type { Policy, Refusal } from './policy.js';

export interface Site {
  policy: Policy;
  /** A folder with a short path, as Unix sockets need. */
  scratch: string;
  /** The launch's own temporary folder, in `scratch`. */
  tmp: string;
  onRefusal: (refused: Refusal) => void;
}

/** The library gives `which` one second to find bash, and a busy machine can take longer. */
export async function patiently(wrap: () => string | Promise<string>, tries = 3): Promise<string> {
  try {
    return await wrap();
  } catch (error) {
    if (tries === 1) throw error;
    return patiently(wrap, tries - 1);
  }
}

/** Leads programs to the proxy and to the temporary folder. Many heed only variables of their own. */
export function directions({ policy, tmp }: Site, port: number, token?: string): Record<string, string> {
  const usual = generateProxyEnvVars(port, undefined, undefined, token, true).map((line) => line.split(/=(.*)/));
  const variables: Record<string, string> = Object.fromEntries(usual);
  const proxy = variables.HTTP_PROXY as string;
  const javaProxy = {
    proxyHost: '127.0.0.1',
    proxyPort: port,
    ...(token && { proxyUser: new URL(proxy).username, proxyPassword: token }),
  };
  const java = [
    ...Object.entries(javaProxy).flatMap(([key, value]) => [`http.${key}=${value}`, `https.${key}=${value}`]),
    'aether.connector.http.useSystemProperties=true',
    `user.home="${policy.home.inside}"`,
    `java.io.tmpdir=${tmp}`,
  ];
  return {
    ...variables,
    NO_PROXY: 'localhost,127.0.0.1,::1,0.0.0.0',
    no_proxy: 'localhost,127.0.0.1,::1,0.0.0.0',
    YARN_HTTP_PROXY: proxy,
    YARN_HTTPS_PROXY: proxy,
    NODE_USE_ENV_PROXY: '1',
    // Or Node 22 would say that this is experimental, on the stderr of every program that a test runs.
    NODE_NO_WARNINGS: '1',
    JAVA_TOOL_OPTIONS: java.map((property) => `-D${property}`).join(' '),
    TMPDIR: tmp,
    CLAUDE_CODE_TMPDIR: tmp,
    // For zsh.
    TMPPREFIX: `${tmp}/zsh`,
  };
}
