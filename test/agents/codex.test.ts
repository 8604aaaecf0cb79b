import { describeContract } from './contract.js';

describeContract('codex', { lacks: ['control of tools'] });
