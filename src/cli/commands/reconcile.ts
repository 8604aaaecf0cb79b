import { Command } from 'commander';

export const reconcile = new Command('reconcile');
