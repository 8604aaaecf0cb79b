// One repository on each forge, and the same few things that people and CI do there.
// The maintainer and the writer may push. The reader and the stranger may not.
import { mkdir, mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { afterAll } from '@jest/globals';
import { execa } from 'execa';
import { eventually } from '../world/processes.js';
import { failNextJob } from './gitea/runner.js';
import { ScriptedGitHub } from './github/scripted-github.js';
import { ScriptedGitLab } from './gitlab/scripted-gitlab.js';

export const DRAFT = { head: 'gaffer/task', base: 'release/1', title: 'Parse weeks', body: 'Evidence' };

/** Answers with a maker of stages. Each has the draft's two branches, whose `commit` puts a line 2 into week.js. */
export function useStages(openHosting) {
  const undo = [];
  afterAll(() => Promise.all(undo.map((step) => step())));

  return async (makeSite) => {
    const dir = await mkdtemp(join(tmpdir(), 'gaffer-forge-'));
    const identity = ['-c', 'user.name=Test', '-c', 'user.email=test@example.com'];
    const options = { cwd: dir, env: { PATH: process.env.PATH }, extendEnv: false };
    const git = async (...args) => (await execa('git', [...identity, ...args], options)).stdout;
    const commit = async (files) => {
      for (const [path, text] of Object.entries(files)) {
        await mkdir(dirname(join(dir, path)), { recursive: true });
        await writeFile(join(dir, path), text);
      }
      await git('add', ...Object.keys(files));
      await git('commit', '-m', 'A change');
      return git('rev-parse', 'HEAD');
    };
    await git('init');
    await git('init', '--bare', 'remote.git');
    const site = await makeSite(join(dir, 'remote.git'));
    undo.push(async () => {
      await rm(dir, { recursive: true });
      await site.close?.();
    });
    const push = (...specs) => git('push', site.pushUrl ?? 'remote.git', ...specs);

    const base = await commit({ 'week.js': 'one\nthree\n' });
    const head = await commit({ 'week.js': 'one\ntwo\nthree\n' });
    await push(`${base}:refs/heads/main`, `${base}:refs/heads/${DRAFT.base}`, `${head}:refs/heads/${DRAFT.head}`);
    await site.filled?.();
    const open = (env = {}) => openHosting({ remoteUrl: site.remoteUrl, env: { ...site.env, ...env } });
    const stage = { ...site, ...(await open()), open, git, base, commit: head };
    /** Gives the pull request's branch another commit, and waits until the forge shows it. */
    stage.push = async (id, files) => {
      stage.commit = await commit(files);
      await push(`HEAD:refs/heads/${DRAFT.head}`);
      await eventually(async () => (await stage.forge.pullRequest(id)).head === stage.commit, { everyMs: 200 });
    };
    stage.failJob = (id, log) => site.failJob(stage, id, log);
    return stage;
  };
}

export async function onGitHub(remote) {
  const server = await ScriptedGitHub.start(remote);
  const { issues } = server;
  Object.assign(server.permissions, { writer: 'write', reader: 'read' });
  const STATES = { comment: 'COMMENTED', changes: 'CHANGES_REQUESTED', approval: 'APPROVED' };
  return {
    env: server.env,
    close: () => server.close(),
    weaken() {
      server.repository.scopes = 'read:org';
    },
    status: (commit, context, state) => server.addStatus(commit, { context, state }),
    failJob: ({ commit }, _, log) => server.addCheckRun(commit, { name: 'test', conclusion: 'failure', log }),
    review: (id, author, verdict, body, comments) =>
      server.addReview(Number(id), { author, state: STATES[verdict], body, comments }),
    converse: (id, by, body) => issues.comment(id, body, { by }),
    finish: (id, state) => server.closePull(id, { merged: state === 'merged' }),
    addIssue: (author, title, body) => String(issues.add({ author, title, body, at: Date.now() - 5000 })),
    label: (id, by, name) => issues.label(id, name, { by }),
    edit: (id, by, changes) => issues.edit(Number(id), { ...changes, by }),
    comment: (id, by, body) => issues.comment(id, body, { by }),
    closeIssue: (id) => issues.close(id),
  };
}

export async function onGitLab(remote) {
  const server = await ScriptedGitLab.start(remote);
  const request = (id) => server.mergeRequests[id - 1];
  const issue = (id) => server.issues[id - 1];
  const NOTES = {
    comment: 'left review comments',
    changes: 'requested changes',
    approval: 'approved this merge request',
  };
  const statuses = {};
  return {
    server,
    env: server.env,
    remoteUrl: server.remoteUrl,
    close: () => server.close(),
    weaken() {
      server.token.scopes = ['read_api'];
    },
    status(commit, name, state) {
      statuses[commit] = { ...statuses[commit], [name]: state.replace('failure', 'failed') };
      const jobs = Object.entries(statuses[commit]).map(([name, status]) => ({ name, status, external: true }));
      const whole = ['pending', 'failed', 'success'].find((status) => jobs.some((job) => job.status === status));
      server.addPipeline(commit, whole, jobs, { source: 'external' });
    },
    failJob: ({ commit }, _, log) => server.addPipeline(commit, 'failed', [{ name: 'test', status: 'failed', log }]),
    review(id, by, verdict, summary, comments = []) {
      for (const { path, line, body } of comments) {
        server.addNote(request(id), by, body, { type: 'DiffNote', position: { new_path: path, new_line: line } });
      }
      if (summary) server.addNote(request(id), by, summary);
      server.addNote(request(id), by, NOTES[verdict], { system: true });
    },
    converse: (id, by, body) => server.addNote(request(id), by, body),
    finish: (id, state) => Object.assign(request(id), { state }),
    addIssue: (by, title, description) => String(server.addIssue(by, { title, description }).iid),
    label: (id, by, name) => server.label(issue(id), by, name),
    edit(id, by, { title, body }) {
      Object.assign(issue(id), title ? { title } : { description: body });
      const words = title
        ? `<p>changed title from <code>old</code> to <code>${title}</code></p>`
        : 'changed the description';
      server.addNote(issue(id), by, words, { system: true });
    },
    comment: (id, by, body) => server.addNote(issue(id), by, body),
    closeIssue: (id) => Object.assign(issue(id), { state: 'closed' }),
  };
}

export const onGitea = (gitea, organisation?) => async () => {
  const repository = await gitea.repository(organisation);
  const { as, env, filled, remoteUrl } = repository;
  const EVENTS = { comment: 'COMMENT', changes: 'REQUEST_CHANGES', approval: 'APPROVED' };
  const comment = (id, by, body) => as(by)('POST', `issues/${id}/comments`, { body });
  const labels = {};
  return {
    ...{ as, env, filled, remoteUrl, pushUrl: remoteUrl, comment, converse: comment },
    weaken: async () => ({ GITEA_TOKEN: await gitea.tokenOf('maintainer', ['read:repository', 'read:issue']) }),
    status: (commit, context, state) => as('owner')('POST', `statuses/${commit}`, { context, state }),
    async failJob(stage, id, log) {
      const workflow = 'name: ci\non: push\njobs:\n  test:\n    runs-on: linux\n    steps:\n      - run: npm test\n';
      await stage.push(id, { '.gitea/workflows/ci.yml': workflow });
      await failNextJob(gitea, repository, log);
    },
    review(id, by, verdict, body, comments = []) {
      const onLines = comments.map(({ line, ...comment }) => ({ ...comment, new_position: line }));
      return as(by)('POST', `pulls/${id}/reviews`, { event: EVENTS[verdict], body, comments: onLines });
    },
    async finish(id, state) {
      if (state === 'closed') return as('writer')('PATCH', `pulls/${id}`, { state });
      await eventually(async () => (await as('writer')('GET', `pulls/${id}`)).mergeable, { everyMs: 200 });
      return as('writer')('POST', `pulls/${id}/merge`, { Do: 'merge', delete_branch_after_merge: true });
    },
    addIssue: async (by, title, body) => String((await as(by)('POST', 'issues', { title, body })).number),
    async label(id, by, name) {
      labels[name] ??= await as('owner')('POST', 'labels', { name, color: '#00ff00' });
      await as(by)('POST', `issues/${id}/labels`, { labels: [labels[name].id] });
    },
    async edit(id, by, changes) {
      // Gitea's times are in whole seconds, and they are all that tells of an edit.
      const { updated_at } = await as(by)('GET', `issues/${id}`);
      await eventually(() => Date.now() >= Date.parse(updated_at) + 1000);
      await as(by)('PATCH', `issues/${id}`, changes);
    },
    closeIssue: (id) => as('writer')('PATCH', `issues/${id}`, { state: 'closed' }),
  };
};
