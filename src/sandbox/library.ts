// What the walls take from sandbox-runtime. These modules are private to it, which is why its version is pinned: its
// public SandboxManager takes up to 0.4 s to start, and lets /tmp/claude be written.
import { createRequire } from 'node:module';

export { generateProxyEnvVars } from '@anthropic-ai/sandbox-runtime/dist/sandbox/sandbox-utils.js';
export { quote } from '@anthropic-ai/sandbox-runtime/dist/utils/shell-quote.js';

export const loadLinux = () => import('@anthropic-ai/sandbox-runtime/dist/sandbox/linux-sandbox-utils.js');
export const loadMacOS = () => import('@anthropic-ai/sandbox-runtime/dist/sandbox/macos-sandbox-utils.js');

/** Has Java answer a proxy that asks for a password. */
export const javaProxyAgent = (): string =>
  createRequire(import.meta.url).resolve('@anthropic-ai/sandbox-runtime/vendor/java-proxy-agent/srt-proxy-agent.jar');
