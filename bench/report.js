import { availableParallelism, cpus, release, totalmem, type } from 'node:os';
import { execa } from 'execa';
import { temporalProgram } from '../dist/service/temporal-program.js';

const HEADS = ['Measure', 'Gaffer', 'Baseline', 'Result', 'Target'];

/** Markdown: the table, the hardware, and what fell short. */
export async function report(rows, failed) {
  const cells = ({ measure, gaffer, baseline, result, target, met }) => [
    ...[measure, gaffer, baseline, result],
    met ? target : `${target}: **missed**`,
  ];
  const table = [HEADS, HEADS.map(() => '---'), ...rows.map(cells)].map((row) => `| ${row.join(' | ')} |`);
  const missed = rows.filter(({ met }) => !met).map(({ measure }) => measure);
  const shortfalls = [
    ...(missed.length > 0 ? [`Missed: ${missed.join('; ')}.`] : []),
    ...(failed.length > 0 ? [`Could not be measured: ${failed.join(', ')}.`] : []),
  ];
  return [...table, '', await machine(), '', shortfalls.join('\n') || 'Every target was met.'].join('\n');
}

async function machine() {
  const versionOf = async (program, pattern) => (await execa(program, ['--version'])).stdout.match(pattern)?.[1];
  const git = await versionOf('git', /(\d[\d.]*)/);
  const temporal = await versionOf(await temporalProgram(process.env), /Server ([\d.]+)/);
  const hardware = `${availableParallelism()} cores of ${cpus()[0].model}, ${Math.round(totalmem() / 2 ** 30)} GiB`;
  const system = `${type()} ${release().match(/^\d+\.\d+/)}`;
  return `Measured on ${hardware}, ${system}, with Node ${process.versions.node}, git ${git} and Temporal ${temporal}.`;
}
