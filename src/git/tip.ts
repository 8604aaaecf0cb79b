import { GafferError } from '../domain/errors.js';
import { Memo } from '../domain/memo.js';
import { Batches } from './batch.js';
import { type Edit, type FileEdit, filesIn, filesOf, mergeToNothing, patchesOf, textsOf } from './edits.js';
import type { Git } from './git.js';
import { type Commit, Graph } from './graph.js';

/** A file of an edit, and what the tip has in its place. */
type FileNow = FileEdit & { now?: string };

/** Questions about a branch's tip. Those that are put side by side share their calls of git, and its answers are kept. */
export class Tip {
  #graph?: Graph;
  readonly #now = new Map<string, string | undefined>();
  readonly #byPaths = new WeakMap<Graph, Promise<Memo<Commit[]>>>();

  constructor(
    readonly git: Git,
    readonly id: string,
  ) {}

  readonly #batches = new Batches();
  readonly #resolve = this.#kept(String, (names: string[]) => this.git.resolve(...names.map((it) => `${it}^{commit}`)));
  readonly #files = this.#kept(keyOf, (edits: Edit[]) => filesOf(this.git, edits));
  readonly #filesNow = this.#batches.add(async (edits: FileEdit[][]): Promise<FileNow[][]> => {
    const paths = new Set(edits.flat().flatMap(({ path }) => (this.#now.has(path) ? [] : path)));
    const found = paths.size > 0 ? await filesIn(this.git, this.id, [...paths]) : undefined;
    for (const path of paths) this.#now.set(path, found?.get(path));
    return edits.map((files) => files.map((file) => ({ ...file, now: this.#now.get(file.path) })));
  });
  readonly #load = this.#batches.add(async (wanted: string[][]) => {
    const graph = await Graph.load(this.git, this.id, wanted.flat());
    this.#graph = graph;
    return wanted.map(() => graph);
  });
  readonly #patch = this.#kept(keyOf, (edits: Edit[]) => patchesOf(this.git, edits));
  readonly #text = this.#kept(String, async (objects: string[]) =>
    (await textsOf(this.git, objects)).map((text) => text && `\n${text.replaceAll('\r\n', '\n')}\n`),
  );
  readonly #merge = this.#batches.add((edits: Required<Edit>[]) => mergeToNothing(this.git, this.id, edits));

  #kept<Question, Answer>(key: (question: Question) => string, ask: (questions: Question[]) => Promise<Answer[]>) {
    const [answers, put] = [new Memo<Promise<Answer>>(), this.#batches.add(ask)];
    return (question: Question) => answers.of(key(question), () => put(question));
  }

  async idOf(name: string): Promise<string> {
    const id = await this.#resolve(name);
    if (id) return id;
    throw new GafferError('git_failed', `The repository has no commit ${name}.`);
  }

  /** The history of the tip and of these commits. */
  async graphWith(...ids: string[]): Promise<Graph> {
    const known = this.#graph;
    return known && ids.every((id) => known.covers(id)) ? known : this.#load(ids);
  }

  /** The files that differ between two commits. */
  async filesBetween(base: string, commit: string): Promise<FileNow[]> {
    const [from, to] = await Promise.all([this.idOf(base), this.idOf(commit)]);
    return this.#filesNow(await this.#files({ from, to }));
  }

  /** Whether the edit from `base` to `commit`, or its undoing, would leave the tip as it is. */
  async isUnmovedBy(base: string, commit: string, { undone = false } = {}): Promise<boolean> {
    const files = (await this.filesBetween(base, commit)).map((file) =>
      undone ? { ...file, before: file.after, after: file.before } : file,
    );
    // A merge is dear, and most edits plainly make a difference.
    if (files.some(isStillToEdit) || (await this.#bringsLine(files))) return false;
    return this.#merge(undone ? { from: commit, to: base } : { from: base, to: commit });
  }

  /** Whether an edit gives a file a line that is new to it, and that the tip lacks. */
  async #bringsLine(files: FileNow[]): Promise<boolean> {
    const versions = files.map(({ before, after, now }) =>
      [before, after, now].flatMap((it) => it?.split(' ')[1] ?? []),
    );
    const brings = async (objects: string[]) => {
      const [before, after, now] = await Promise.all(objects.map(this.#text));
      if (before === undefined || after === undefined || now === undefined) return false;
      const old = new Set(before.split('\n'));
      return after.split('\n').some((line) => line !== '' && !old.has(line) && !now.includes(`\n${line}\n`));
    };
    return (await Promise.all(versions.filter(({ length }) => length === 3).map(brings))).includes(true);
  }

  /** The tip's commits, other than merges, that have an edit as their patch. */
  async copiesOf(edit: Edit, graph: Graph): Promise<Commit[]> {
    const [files, byPaths] = await Promise.all([this.#files(edit), this.#indexOf(graph)]);
    const alike = byPaths.get(pathsIn(files)) ?? [];
    if (alike.length === 0) return [];
    const [patch, ...theirs] = await Promise.all([edit, ...alike.map(editOf)].map(this.#patch));
    return alike.filter((_, at) => theirs[at] === patch);
  }

  #indexOf(graph: Graph): Promise<Memo<Commit[]>> {
    const make = async () => {
      const commits = graph.ofTip.filter(({ parents }) => parents.length < 2);
      const files = await Promise.all(commits.map(editOf).map(this.#files));
      const index = new Memo<Commit[]>();
      for (const [at, commit] of commits.entries()) index.of(pathsIn(files[at] ?? []), () => []).push(commit);
      return index;
    };
    const index = this.#byPaths.get(graph) ?? make();
    this.#byPaths.set(graph, index);
    return index;
  }
}

export const editOf = ({ id, parents }: Commit): Edit => ({ from: parents[0], to: id });

/** Whether the tip has a file as the edit finds it, or has one that the edit removes. */
const isStillToEdit = ({ before, after, now }: FileNow): boolean => (after ? now === before : now !== undefined);

const keyOf = ({ from, to }: Edit): string => `${from} ${to}`;

const pathsIn = (files: FileEdit[]): string => files.map(({ path }) => path).join('\0');
