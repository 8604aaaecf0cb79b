// Each shell's script asks Gaffer what may come next, so flags and run ids are never out of date.
import type { Command } from 'commander';
import { AGENT_KINDS, DELIVERY_MODES } from '../domain/config.js';
import { STATUSES } from '../domain/outcome.js';
import { withGaffer } from './connection.js';

const namesIn = (program: Command) => program.commands.map((command) => command.name());

/** The first word is completed without starting Gaffer. Where Gaffer offers nothing, the shell offers files. */
export const SCRIPTS = {
  bash: (program: Command) => `_gaffer() {
  local word=\${COMP_WORDS[COMP_CWORD]} each
  COMPREPLY=()
  if ((COMP_CWORD == 1)); then
    COMPREPLY=($(compgen -W '${namesIn(program).join(' ')}' -- "$word"))
  else
    while IFS= read -r each; do
      COMPREPLY+=("$each")
    done < <(gaffer completion bash -- "\${COMP_WORDS[@]:1:COMP_CWORD-1}" "$word" 2>/dev/null)
  fi
}
complete -o default -F _gaffer gaffer`,

  zsh: (program: Command) => `#compdef gaffer
_gaffer() {
  local -a found
  if ((CURRENT == 2)); then
    found=(${namesIn(program).join(' ')})
  else
    found=(\${(f)"$(gaffer completion zsh -- "\${(@)words[2,CURRENT]}" 2>/dev/null)"})
  fi
  if ((\${#found})); then compadd -a found; else _files; fi
}
if [[ $funcstack[1] == _gaffer ]]; then _gaffer; else compdef _gaffer gaffer; fi`,

  fish: (program: Command) => `function __gaffer
    set -l word (commandline -ct)
    gaffer completion fish -- (commandline -opc)[2..-1] "$word" 2>/dev/null; or true
end
complete -c gaffer -f -n __fish_use_subcommand -a '${namesIn(program).join(' ')}'
complete -c gaffer -n 'not __fish_use_subcommand' -a '(__gaffer)'`,
};

const VALUES: Record<string, readonly string[]> = {
  '--agent': AGENT_KINDS,
  '--deliver': DELIVERY_MODES,
  '--status': ['active', ...STATUSES],
};

/** What the last of `words`, which follow "gaffer", could become. */
export async function candidates(program: Command, words: string[]): Promise<string[]> {
  const [typed = '', previous = ''] = words.toReversed();
  const command = program.commands.find((it) => it.name() === words[0]);
  const all = command && words.length > 1 ? await offeredBy(command, previous, typed) : namesIn(program);
  return all.filter((word) => word.startsWith(typed));
}

async function offeredBy(command: Command, previous: string, typed: string): Promise<readonly string[]> {
  const flag = command.options.find(({ long, short }) => previous === long || previous === short);
  if (flag?.required) return flag.argChoices ?? VALUES[flag.long ?? ''] ?? [];
  if (typed.startsWith('-')) return [...command.options.flatMap(({ long }) => long ?? []), '--help'];
  const [argument] = command.registeredArguments;
  return argument?.name().startsWith('run') ? recentIds() : (argument?.argChoices ?? []);
}

async function recentIds(): Promise<string[]> {
  const runs = await withGaffer((gaffer) => gaffer.list({ limit: 50 }));
  const ids = runs.flatMap(({ id, task, boardId }) => [task.id, id, boardId ?? id]);
  // A task's id may be any text, and bash would put it on the line unquoted.
  return [...new Set(ids)].filter((id) => /^[\p{L}\p{N}._-]+$/u.test(id));
}
