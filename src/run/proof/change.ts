import { isPathOf, wordsIn } from '../../domain/proof/commands.js';
import { type Crossing, cross, type Edit, type Overlay } from '../../domain/proof/crossing.js';
import { type Declared, declaredIn, mayDeclareTests } from '../../domain/proof/declarations.js';
import { isCommandFile } from '../../domain/proof/manifests.js';
import { testFiles } from '../../domain/proof/test-files.js';
import { type File, filesAt, readTexts, treeWith, writeText } from '../../git/files.js';
import { blockingChecks } from '../checks/baseline.js';
import type { OpenRun } from '../open-run.js';
import type { Candidate, Side } from '../steps.js';
import { doneWhenTests } from './testing-checks.js';

type Files = Map<string, File>;

/** A candidate, parted into its code and its tests. */
export class PartedChange {
  private constructor(
    private readonly run: OpenRun,
    readonly candidate: Candidate,
    readonly crossing: Crossing,
    private readonly base: Files,
    private readonly change: Files,
  ) {}

  static async of(run: OpenRun, candidate: Candidate): Promise<PartedChange> {
    const { git, config } = run;
    const { paths } = candidate;
    const [base, change] = await Promise.all([filesAt(git, candidate.base), filesAt(git, candidate.commit)]);
    const basePaths = [...base.keys()];
    const isAbove = (file: string) => paths.some((path) => path.startsWith(file.slice(0, file.lastIndexOf('/') + 1)));
    const manifests = basePaths.filter((path) => isCommandFile(path) && isAbove(path));
    const versions = [...paths, ...manifests].flatMap((path) => [base.get(path) ?? [], change.get(path) ?? []].flat());
    const textOf = await readTexts(git, versions);
    const editOf = (path: string): Edit => {
      const [before, after] = [base.get(path), change.get(path)];
      return { path, before: before && textOf(before), after: after && textOf(after) };
    };
    const crossing = cross({
      edits: paths.map(editOf),
      manifests: manifests.map(editOf),
      basePaths,
      commands: [...blockingChecks(run), ...doneWhenTests(run)].map(({ command }) => command),
      isTest: testFiles(config.tests),
    });
    return new PartedChange(run, candidate, crossing, base, change);
  }

  /** Whether a command names a file that the base does not have. */
  namesNewFile(command: string): boolean {
    const added = this.candidate.paths.filter((path) => !this.base.has(path));
    return wordsIn(command.replaceAll('::', ' ')).some((word) => added.some((path) => isPathOf(word, path)));
  }

  /** The base's test files. */
  get testPaths(): string[] {
    const isTest = testFiles(this.run.config.tests);
    return [...this.base.keys()].filter((path) => isTest(path));
  }

  /** The tests that the base declares in the files whose tests the change leaves alone. */
  async untouchedTests(): Promise<Declared[]> {
    const [isTest, touched] = [testFiles(this.run.config.tests), new Set(this.crossing.tests.map(({ path }) => path))];
    const files = [...this.base].filter(
      ([path]) => mayDeclareTests(path) && (isTest(path) || path.endsWith('.rs')) && !touched.has(path),
    );
    const textOf = await readTexts(
      this.run.git,
      files.map(([, file]) => file),
    );
    return files.flatMap(([path, file]) => declaredIn(path, textOf(file)));
  }

  /** The tree that holds these tests, and the other side's code. */
  treeFor(tests: Side): Promise<string> {
    const { candidate, crossing, base, change } = this;
    return tests === 'baseTests'
      ? this.#lay(crossing.baseTests, candidate.commit, change, base)
      : this.#lay(crossing.newTests, candidate.base, base, change);
  }

  async #lay(overlay: Overlay, commit: string, own: Files, other: Files): Promise<string> {
    const [files, absent]: [File[], File[]] = [[], []];
    for (const [path, version] of overlay) {
      const file = other.get(path) ?? own.get(path);
      if (!file) continue;
      // A link has no part that is about tests, so it goes whole.
      const isWhole = version === 'other' || [own, other].some((side) => side.get(path)?.mode === '120000');
      if (!isWhole) files.push({ ...file, id: await writeText(this.run.git, version.text) });
      else (other.has(path) ? files : absent).push(file);
    }
    return this.run.worktree('check').withScratchIndex((git) => treeWith(git, commit, files, absent));
  }
}
