// The program that a keeper runs for one turn of an agent. It holds the agent's protocol, so that no worker has to.
import { readFileSync } from 'node:fs';
import { Drive } from './drive.js';

const [turnFile, inbox] = process.argv.slice(2) as [string, string];
// The keeper ends whatever is left of the agent.
void new Drive(JSON.parse(readFileSync(turnFile, 'utf8')), inbox).run().then(() => process.exit(0));
