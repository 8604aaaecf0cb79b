import { describeContract } from './contract.js';

describeContract('opencode');
