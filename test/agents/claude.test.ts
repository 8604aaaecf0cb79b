import { describeContract } from './contract.js';

describeContract('claude');
