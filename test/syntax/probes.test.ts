import { mkdirSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, test } from '@jest/globals';
import { execa } from 'execa';
import { packageFile } from '../../dist/files/package.js';
import { changedCode } from '../../dist/syntax/changed-code.js';
import { probe } from '../../dist/syntax/probes.js';
import { SAMPLES } from './samples.js';

const scratch = mkdtempSync(join(tmpdir(), 'gaffer-probes-'));
afterAll(() => rmSync(scratch, { recursive: true }));

const env = {
  PATH: `${packageFile('.tools/bin')}:${process.env.PATH}`,
  GOCACHE: join(tmpdir(), 'gaffer-test-go-cache'),
};

test.each(Object.entries(SAMPLES))(
  '%s builds and runs with probes, which tell what never ran',
  async (path, sample) => {
    const cwd = mkdtempSync(join(scratch, 'it-'));
    const marks = join(cwd, `the "marks" é`);
    mkdirSync(marks);
    const text = path.endsWith('.py') ? sample.text.replaceAll('\n', '\r\n') : sample.text;
    const { probes, texts } = probe(await changedCode([{ path, before: undefined, after: text }]));
    writeFileSync(join(cwd, path), texts(marks).get(path));
    await execa('bash', ['-c', sample.run.replace('TSC', packageFile('node_modules/.bin/tsc'))], { cwd, env });

    const ran = readdirSync(marks).map(Number);
    const missed = probes.filter(({ id }) => !ran.includes(id)).map(({ line }) => line);
    const never = text.split('\n').flatMap((line, index) => (line.includes(' never') ? index + 1 : []));
    expect(missed.toSorted((a, b) => a - b)).toEqual(never);
  },
);
