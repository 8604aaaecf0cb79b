// Stands in for a reviewing agent: it holds the candidate to one fixed rule, and answers as a reviewer must.
import { existsSync, readFileSync } from 'node:fs';

const RULES = {
  spec: { wants: 'RangeError', severity: 'blocker', finding: 'Other text does not throw a RangeError.' },
  style: { wants: '/**', severity: 'nit', finding: 'parseDuration has no doc comment, unlike formatDuration.' },
};

const file = 'src/parse.js';
const { wants, ...finding } = RULES[process.argv[2]];
const text = existsSync(file) ? readFileSync(file, 'utf8') : wants;
const line = text.split('\n').findIndex((each) => each.startsWith('export')) + 1;
const findings = text.includes(wants) ? [] : [{ ...finding, file, line }];
console.log(JSON.stringify({ findings }));
