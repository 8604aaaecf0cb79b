// Scripted agents, as gaffer.toml describes them.

export const script = (command) => ({ kind: 'command', command });

export const quoted = (text) => `'${text.replaceAll("'", `'\\''`)}'`;

export const answers = (answer) => `echo ${quoted(JSON.stringify(answer))}`;

export const reviewer = (name, command = answers({ findings: [] })) => ({ name, ...script(command) });

export const check = (command, more) => ({ name: 'test', command, ...more });
