// Months of work in one repository, as git and the home would hold it.
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { digest } from '../dist/store/home.js';
import { storeCopies } from './stored.js';

const MODULES = 150;
/** What becomes of every twenty runs. Gaffer's own landings are in the run's records, and those by hand are not. */
const FATES = [
  ...Array(6).fill('merged'),
  ...Array(4).fill('squashed'),
  ...Array(2).fill('merged by hand'),
  'squashed by hand',
  'rebased by hand',
  ...Array(2).fill('reverted'),
  ...Array(4).fill('ready'),
];

/**
 * Stores copies of a real run, each with its own task, base, branch and commit. Each changes or adds a line in one of a
 * few modules, which later work edits again, and adds a test: in a new file, or in the module's.
 * Answers with the runs that have not landed.
 */
export async function backlog(repo, real, size) {
  const history = new History(await repo.git('rev-parse', 'main'));
  const files = {};
  for (let n = 0; n < MODULES; n++) {
    files[`lib/${n % 10}/${n}.js`] = linesOf(100, (line) => `export const value${line} = ${n};`);
    files[`test/${n % 10}/${n}.js`] = linesOf(1, () => `import * as it from '../../lib/${n % 10}/${n}.js';`);
  }
  history.onMain('Add the modules', { ...files });

  const works = Array.from({ length: size }, (_, n) => {
    const [task, module] = [`W-${n}`, (n * 37) % MODULES];
    const source = `lib/${module % 10}/${module}.js`;
    const test = `test/${module % 10}/${n % 2 === 0 ? module : task}.js`;
    const before = { [source]: files[source], [test]: files[test] };
    const after = {
      [source]: files[source].replace(new RegExp(`value${(n * 7) % 100} = .*`), (line) =>
        n % 5 === 0 ? `${line}\nexport const added${n} = 1;` : `${line} // ${task}`,
      ),
      [test]: `${files[test] ?? ''}test('${task}', () => {});\n`,
    };
    const message = `Do ${task}\n\nGaffer-Task: ${task}`;
    const base = history.main;
    const commit = history.commit('refs/scratch', message, [base], after);
    const fate = FATES[(n * 7 + Math.floor(n / MODULES)) % FATES.length];
    if (/merged|reverted/.test(fate)) history.onMain(`Merge: ${message}`, after, commit);
    if (fate === 'reverted') history.onMain(`Revert\n\nThis reverts commit ${history.main}.`, before);
    if (fate === 'squashed') history.onMain(`${message}\nGaffer-Squashes: ${commit}`, after);
    if (fate === 'squashed by hand') history.onMain(`Do ${task} (#${n})`, after);
    if (fate === 'rebased by hand') history.onMain(message, after);
    if (!/ready|reverted/.test(fate)) Object.assign(files, after);
    return { task, base, commit, fate, paths: [source, test] };
  });
  const idOf = await history.write(repo);

  const ids = storeCopies(real, size, (n) => {
    const { task, base, commit } = works.at(-1 - n);
    return { [`"${real.task.id}"`]: `"${task}"`, [real.base.commit]: idOf(base), [real.commit]: idOf(commit) };
  }).reverse();
  const refs = ids.map((id, n) => {
    const { task, commit, fate, paths } = works[n];
    const dir = join(repo.world.home, 'runs', id);
    const { commonDir, branch } = JSON.parse(readFileSync(join(dir, 'spec.json'), 'utf8'));
    store(join(repo.world.home, 'tasks', digest(task), digest(commonDir)), '1.json', { run: id });
    store(join(dir, 'steps'), '1.candidate.json', { result: { commit: idOf(commit), paths } });
    if (!/hand|ready/.test(fate))
      store(dir, 'settlement.json', { result: 'integrated', at: real.startedAt, on: 'main' });
    return `create refs/heads/${branch} ${idOf(commit)}\n`;
  });
  await repo.world.exec('git', ['update-ref', '--stdin'], { cwd: repo.dir, input: refs.join(''), reject: true });
  await repo.git('gc', '--quiet');
  return ids.filter((_, n) => /ready|reverted/.test(works[n].fate));
}

const linesOf = (count, line) => Array.from({ length: count }, (_, n) => `${line(n)}\n`).join('');

function store(dir, name, record) {
  mkdirSync(dir, { recursive: true });
  writeFileSync(join(dir, name), JSON.stringify(record));
}

/** Commits, known by their marks until `git fast-import` has made them. */
class History {
  #commits = [];

  constructor(main) {
    this.main = main;
  }

  commit(ref, message, parents, files) {
    this.#commits.push({ ref, message, parents, files });
    return `:${this.#commits.length}`;
  }

  onMain(message, files, ...merged) {
    this.main = this.commit('refs/heads/main', message, [this.main, ...merged], files);
  }

  /** A message names other commits by their ids, so each is asked for as soon as it is made. */
  async write(repo) {
    const git = repo.world.exec('git', ['fast-import', '--quiet'], { cwd: repo.dir, stdin: 'pipe', reject: true });
    const answers = git[Symbol.asyncIterator]();
    const ids = new Map();
    const data = (text) => `data ${Buffer.byteLength(text)}\n${text}\n`;
    const start = Math.floor(Date.now() / 1000);
    for (const [n, { ref, message, parents, files }] of this.#commits.entries()) {
      const mark = `:${n + 1}`;
      git.stdin.write(
        [
          `commit ${ref}\nmark ${mark}\ncommitter Bench <bench@example.com> ${start + n} +0000\n`,
          data(`${message.replace(/:\d+/g, (other) => ids.get(other))}\n`),
          ...parents.map((parent, nth) => `${nth === 0 ? 'from' : 'merge'} ${parent}\n`),
          ...Object.entries(files).map(([path, text]) =>
            text ? `M 100644 inline ${path}\n${data(text)}` : `D ${path}\n`,
          ),
          `\nget-mark ${mark}\n`,
        ].join(''),
      );
      ids.set(mark, (await answers.next()).value);
    }
    git.stdin.end('reset refs/scratch\n');
    await answers.next();
    await git;
    return (mark) => ids.get(mark);
  }
}
