import { Command } from 'commander';

export const gc = new Command('gc');
