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

/** What is to be proved: any commit, against any base. */
export type Subject = Pick<Candidate, 'base' | 'commit' | 'paths'>;

/** One side of a change, with some files replaced and some left out. */
export interface Tree {
  on: 'base' | 'change';
  overlay: Overlay;
  without?: string[];
}

/** A candidate, parted into its code and its tests. */
export class PartedChange {
  #testTexts?: Promise<Map<string, string>>;

  private constructor(
    private readonly run: OpenRun,
    readonly candidate: Subject,
    readonly edits: Edit[],
    /** The package.json and Makefile of the folders around the edits, changed or not. */
    readonly manifests: Edit[],
    readonly crossing: Crossing,
    private readonly files: Record<Tree['on'], Files>,
  ) {}

  static async of(run: OpenRun, candidate: Subject): Promise<PartedChange> {
    const { git, config } = run;
    const { paths } = candidate;
    const [base, change] = await Promise.all([filesAt(git, candidate.base), filesAt(git, candidate.commit)]);
    const basePaths = [...base.keys()];
    const isAbove = (file: string) => paths.some((path) => path.startsWith(file.slice(0, file.lastIndexOf('/') + 1)));
    const around = basePaths.filter((path) => isCommandFile(path) && isAbove(path));
    const versions = [...paths, ...around].flatMap((path) => [base.get(path) ?? [], change.get(path) ?? []].flat());
    const textOf = await readTexts(git, versions);
    const editOf = (path: string): Edit => {
      const [before, after] = [base.get(path), change.get(path)];
      return { path, before: before && textOf(before), after: after && textOf(after) };
    };
    const [edits, manifests] = [paths.map(editOf), around.map(editOf)];
    const crossing = cross({
      edits,
      manifests,
      basePaths,
      commands: [...blockingChecks(run), ...doneWhenTests(run)].map(({ command }) => command),
      isTest: testFiles(config.tests),
    });
    return new PartedChange(run, candidate, edits, manifests, crossing, { base, change });
  }

  /** Whether a command names a file that the base does not have. */
  namesNewFile(command: string): boolean {
    const added = this.candidate.paths.filter((path) => !this.files.base.has(path));
    return wordsIn(command.replaceAll('::', ' ')).some((word) => added.some((path) => isPathOf(word, path)));
  }

  /** Whether the change has this as a file of text, and not as a link, a submodule or a mass of data. */
  isText({ path, after }: Edit): boolean {
    const file = this.files.change.get(path);
    return file?.mode.startsWith('100') === true && after !== file.id;
  }

  /** Of a file too large to read, only its name can tell. */
  isBinary(edit: Edit): boolean {
    if (this.isText(edit)) return Boolean(edit.after?.includes('\0'));
    const isPlain = this.files.change.get(edit.path)?.mode.startsWith('100') ?? false;
    return isPlain && /(?:^|\/)[^./]+$|\.(?:exe|bin|test|o|a|so|dll|dylib|out)$/.test(edit.path);
  }

  /** The base's test files. */
  get testPaths(): string[] {
    const isTest = testFiles(this.run.config.tests);
    return [...this.files.base.keys()].filter((path) => isTest(path));
  }

  /** The texts of the files that may declare tests, and whose tests the change leaves alone. */
  untouchedTexts(): Promise<Map<string, string>> {
    this.#testTexts ??= this.#readUntouched();
    return this.#testTexts;
  }

  async #readUntouched(): Promise<Map<string, string>> {
    const { run, crossing } = this;
    const [isTest, touched] = [testFiles(run.config.tests), new Set(crossing.tests.map(({ path }) => path))];
    const scripts = new Set(blockingChecks(run).flatMap(({ command }) => wordsIn(command)));
    const mayTest = (path: string) =>
      isTest(path) || path.endsWith('.rs') || (scripts.has(path) && /check|verify/.test(path));
    const files = [...this.files.base].filter(([path]) => mayDeclareTests(path) && mayTest(path) && !touched.has(path));
    const textOf = await readTexts(
      run.git,
      files.map(([, file]) => file),
    );
    return new Map(files.map(([path, file]) => [path, textOf(file)]));
  }

  /** The tests that the base declares in those files. */
  async untouchedTests(): Promise<Declared[]> {
    return [...(await this.untouchedTexts())].flatMap(([path, text]) => declaredIn(path, text));
  }

  /** These tests, and the other side's code. */
  crossed(tests: Side): Tree {
    return { on: tests === 'baseTests' ? 'change' : 'base', overlay: this.crossing[tests] };
  }

  treeFor(tests: Side): Promise<string> {
    return this.write(this.crossed(tests));
  }

  /** Answers with the id of the tree. */
  async write({ on, overlay, without = [] }: Tree): Promise<string> {
    const [own, other] = [this.files[on], this.files[on === 'base' ? 'change' : 'base']];
    const files: File[] = [];
    const absent = without.flatMap((path) => (overlay.has(path) ? [] : (own.get(path) ?? [])));
    for (const [path, version] of overlay) {
      const file = other.get(path) ?? own.get(path);
      if (!file) continue;
      // A link has no part that is about tests, so it goes whole.
      const isWhole = version === 'other' || [own, other].some((side) => side.get(path)?.mode === '120000');
      if (!isWhole) files.push({ ...(own.get(path) ?? file), id: await writeText(this.run.git, version.text) });
      else (other.has(path) ? files : absent).push(file);
    }
    const commit = on === 'base' ? this.candidate.base : this.candidate.commit;
    return this.run.worktree('check').withScratchIndex((git) => treeWith(git, commit, files, absent));
  }
}
