import { Argument, Command } from 'commander';
import { candidates, SCRIPTS } from '../completion.js';
import { print } from '../output.js';

export const completion = new Command('completion')
  .description("print your shell's completions for gaffer")
  .addArgument(new Argument('<shell>').choices(Object.keys(SCRIPTS)))
  .argument('[words...]', 'a command line to complete, as those scripts give it')
  .addHelpText('after', '\nExample, for ~/.bashrc:\n  source <(gaffer completion bash)')
  .action(async (shell: keyof typeof SCRIPTS, words: string[], _flags, { parent }: Command) => {
    const program = parent as Command;
    await print(words.length > 0 ? await candidates(program, words) : SCRIPTS[shell](program).split('\n'));
  });
