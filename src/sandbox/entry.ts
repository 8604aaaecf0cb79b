import { quote } from './library.js';
import { INSIDE, type Policy } from './policy.js';

/** A port of the sandbox's own loopback, and the Unix socket that it leads out through. */
export interface Door {
  port: number;
  socket: string;
}

/** What is in place is left alone, since it may lie in a cache that other launches are reading. */
const FUNCTIONS = `
parent() { [[ -d \${1%/*} ]] || mkdir -p "\${1%/*}"; }
link() { [[ $1 -ef $2 ]] || { parent "$1" && ln -sfn -- "$2" "$1"; }; }
file() { [[ -f $1 && $(< "$1") == "$(printf %s "$2")" ]] || { parent "$1" && printf %s "$2" > "$1"; }; }
door() { "$1" "TCP4-LISTEN:$2,bind=127.0.0.1,fork,reuseaddr,nodelay,backlog=512" "UNIX-CONNECT:$3" <&- >&- 3>&- & }
await_doors() {
  until [[ $(< /proc/net/sockstat) == *"TCP: inuse $# "* ]]; do
    for pid; do kill -0 "$pid" || { wait "$pid"; exit; }; done
    sleep 0.001
  done
}`;

/**
 * The command's parent. Bash says when its child was killed, which an exit status alone would not show. It reports the
 * status only if no door was killed, since a command that has lost its network fails through no fault of its own.
 */
const PARENT = `doors=$1; shift; trap 'ending=1' TERM; "$@" 3>&-; status=$?
for door in $doors; do [[ $ending ]] || kill -0 "$door" 2>/dev/null || exit 1; done
echo "$status" >&3`;

/** Once asked to end, the parent stays until the others have used their grace. */
const OUTLAST = 'while [[ $ending ]] && kill -0 -1 2>/dev/null; do sleep 0.05; done';

/**
 * The bash script that runs first inside. It writes an empty line to descriptor 3 once all is ready for the command,
 * and then the command's status.
 */
export function entryScript(
  { argv, cwd, links, files, programs }: Policy,
  { doors, diesWithParent }: { doors: Door[]; diesWithParent: boolean },
): string {
  const parent = diesWithParent ? `${PARENT}\n${OUTLAST}` : PARENT;
  const opening = ({ port, socket }: Door) => quote(['door', programs.socat ?? 'socat', String(port), socket]);
  return [
    FUNCTIONS,
    ...doors.map((door, index) => `${opening(door)} 2>/dev/null; pids[${index}]=$!`),
    // A home that an earlier launch has spoilt is that launch's own loss, and no failure of the sandbox.
    ...links.map(({ path, target }) => `${quote(['link', path, target])} 2>/dev/null`),
    ...files.map(({ path, text }) => `${quote(['file', path, text])} 2>/dev/null`),
    // Nothing else has a socket here yet, and counting them is far quicker than listing them.
    ...(doors.length > 0 ? [`await_doors "\${pids[@]}"`] : []),
    `${quote(['cd', cwd])} || exit`,
    'echo >&3; unset OLDPWD',
    `for name in \${!${INSIDE}@}; do export "\${name#${INSIDE}}=\${!name}"; unset "$name"; done`,
    `exec "$BASH" ${quote(['--norc', '-c', parent, 'bash'])} "\${pids[*]}" ${quote(argv)}`,
  ].join('\n');
}
