import { readFileSync } from 'node:fs';
import { Command } from 'commander';
import { packageFile } from '../../files/package.js';
import { write } from '../output.js';

export const skill = new Command('skill')
  .description('print a SKILL.md, by which your own agent can use Gaffer')
  .action(() => write(readFileSync(packageFile('prompts/skill.md'))));
