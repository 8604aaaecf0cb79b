// Starts the service when the user logs in: a systemd user unit, or on macOS a launchd agent.
import { existsSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { execa } from 'execa';
import { GafferError, refused } from '../domain/errors.js';
import { packageFile } from '../files/package.js';
import { replaceFile } from '../files/records.js';
import { digest } from '../store/home.js';

type Env = NodeJS.ProcessEnv;

/** What the service itself needs. A run brings its own environment, so no provider's key is written down. */
const KEPT = /^(PATH|XDG_(CONFIG|CACHE|DATA)_HOME|TEMPORAL_\w+|GAFFER_(HOST|TEMPORAL_CLI|METRICS|LOG_LEVEL))$/;

export interface LoginItem {
  name: string;
  file: string;
  text: string;
}

/** Each home has its own. */
export function loginItem(home: string, env: Env, platform = process.platform): LoginItem {
  const user = env.HOME || homedir();
  const label = `gaffer-${digest(home).slice(0, 8)}`;
  const gaffer = [process.execPath, packageFile('dist/bin/gaffer.js')];
  const kept = Object.entries(env).filter((entry): entry is [string, string] => KEPT.test(entry[0]) && !!entry[1]);
  const variables: Variables = [...kept, ['GAFFER_HOME', home]];
  if (platform === 'darwin') {
    const name = `${label}.plist`;
    return { name, file: join(user, 'Library/LaunchAgents', name), text: launchdAgent(label, gaffer, variables) };
  }
  const name = `${label}.service`;
  const file = join(env.XDG_CONFIG_HOME || join(user, '.config'), 'systemd/user', name);
  return { name, file, text: systemdUnit(gaffer, variables) };
}

/** Answers with the file that it wrote. launchd needs no more than that: it reads its folder at each login. */
export async function startAtLogin(home: string, env: Env): Promise<string> {
  const { name, file, text } = loginItem(home, env);
  const wasThere = existsSync(file);
  await replaceFile(file, text);
  const failure = await systemctl(env, 'enable', name);
  if (!failure) return file;
  if (!wasThere) await rm(file);
  throw refused(`systemd did not take the unit: ${failure}\nWithout it, have your login or cron run "gaffer up".`);
}

export async function stopStartingAtLogin(home: string, env: Env): Promise<void> {
  const { name, file } = loginItem(home, env);
  if (!existsSync(file)) return;
  const failure = await systemctl(env, 'disable', name);
  await rm(file);
  if (failure) throw new GafferError('unproven', `${file} is removed, but systemd did not disable it: ${failure}`);
}

/** Answers with why it failed, if it did. */
async function systemctl(env: Env, ...args: string[]): Promise<string | undefined> {
  if (process.platform === 'darwin') return undefined;
  const result = await execa('systemctl', ['--user', ...args], { env, extendEnv: false, reject: false });
  if (!result.failed) return undefined;
  return result.code === 'ENOENT' ? 'systemctl is not on PATH.' : result.stderr || result.shortMessage;
}

type Variables = [name: string, value: string][];

function systemdUnit(gaffer: string[], variables: Variables): string {
  // systemd reads C's escapes, and expands % everywhere and $ in a command.
  const quoted = (text: string) => JSON.stringify(text).replaceAll('%', '%%');
  const command = gaffer.map((word) => quoted(word).replaceAll('$', '$$$$')).join(' ');
  return `[Unit]
Description=Gaffer

[Service]
Type=oneshot
RemainAfterExit=yes
${variables.map((variable) => `Environment=${quoted(variable.join('='))}`).join('\n')}
ExecStart=${command} up
ExecStop=${command} down
Restart=on-failure
RestartSec=30
# Coders outlive the service.
KillMode=process

[Install]
WantedBy=default.target
`;
}

function launchdAgent(label: string, gaffer: string[], variables: Variables): string {
  const string = (text: string) => `<string>${text.replace(/[&<>]/g, (it) => `&#${it.charCodeAt(0)};`)}</string>`;
  return `<?xml version="1.0" encoding="UTF-8"?>
<plist version="1.0">
<dict>
  <key>Label</key>${string(label)}
  <key>ProgramArguments</key><array>${[...gaffer, 'up'].map(string).join('')}</array>
  <key>EnvironmentVariables</key>
  <dict>
${variables.map(([name, value]) => `    <key>${name}</key>${string(value)}`).join('\n')}
  </dict>
  <key>RunAtLoad</key><true/>
  <key>KeepAlive</key><dict><key>SuccessfulExit</key><false/></dict>
  <key>AbandonProcessGroup</key><true/>
</dict>
</plist>
`;
}
