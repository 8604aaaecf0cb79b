// One project of a GitLab on loopback, in a subgroup and below a sub-path. Branches come from a real bare remote.
import { once } from 'node:events';
import { createServer } from 'node:http';
import { createServer as createSecureServer } from 'node:https';
import { text } from 'node:stream/consumers';
import { execaSync } from 'execa';
import { departures, ROUTES } from './description.js';

export const PROJECT = 'acme/tools/widgets';
const PROJECT_ID = 7;
const PAGE_SIZE = 2;
const LEVELS = { maintainer: 40, writer: 30, reader: 20, 'stranger-in-name-only': 30 };

const failure = (status, message) => ({ status, body: { message } });
const found = (body) => (body ? { body } : failure(404, '404 Not found'));
const user = (username) => ({ id: username.length, username, name: username, state: 'active' });

export class ScriptedGitLab {
  requests = [];
  /** What was asked or answered that GitLab's description does not allow. Closing fails on any. */
  departures = [];
  /** The quick actions that were in what Gaffer wrote. */
  quickActions = [];
  /** May return `{status, headers, body}` in place of the real reply. */
  intercept = (_request) => undefined;
  token = { id: 1, active: true, scopes: ['api'] };
  project = {
    id: PROJECT_ID,
    archived: false,
    builds_access_level: 'enabled',
    only_allow_merge_if_pipeline_succeeds: false,
    permissions: { project_access: null, group_access: { access_level: 40 } },
  };
  mergeRequests = [];
  issues = [];

  #pipelines = [];
  #jobs = [];
  #notes = [];
  #labelEvents = [];
  #versions = [];
  #lastId = 1000;
  #lastTime = 0;
  #server;

  /** With `tls`, which is `{address, key, cert}`, it serves HTTPS. */
  static async start(remote, { tls } = {}) {
    const gitlab = Object.assign(new ScriptedGitLab(), { remote });
    const address = tls?.address ?? '127.0.0.1';
    gitlab.#server = tls ? createSecureServer(tls) : createServer();
    gitlab.#server.on('request', (request, response) => gitlab.#serve(request, response));
    await once(gitlab.#server.listen(0, address), 'listening');
    gitlab.url = `${tls ? 'https' : 'http'}://${address}:${gitlab.#server.address().port}/gitlab`;
    gitlab.remoteUrl = `${gitlab.url}/${PROJECT}.git`;
    gitlab.env = { GITLAB_URL: gitlab.url, GITLAB_TOKEN: 'scripted-token' };
    return gitlab;
  }

  async close() {
    this.#server.closeAllConnections();
    await new Promise((resolve) => this.#server.close(resolve));
    if (this.departures.length > 0) throw new Error([...new Set(this.departures)].join('\n'));
  }

  /** A job is `{name, status, allow_failure}`, with a `log`, a `downstream_pipeline`, or `external: true`. */
  addPipeline(sha, status, jobs = [], { ref = 'gaffer/task', source = 'push' } = {}) {
    const id = ++this.#lastId;
    const pipeline = { id, project_id: PROJECT_ID, sha, ref, source, status, web_url: `${this.url}/pipelines/${id}` };
    this.#pipelines.unshift(pipeline);
    for (const { log, external, ...job } of jobs) {
      this.#jobs.push({ pipeline, log, external, job: { id: ++this.#lastId, allow_failure: false, ...job } });
    }
    return pipeline;
  }

  /** `on` is an issue or a merge request. */
  addNote(on, by, body, more = {}) {
    if (on.source_branch) this.#view(on);
    const created_at = this.#now();
    const note = { id: ++this.#lastId, type: null, body, author: user(by), created_at, system: false, ...more };
    this.#notes.push({ on, note });
    on.updated_at = created_at;
    return note;
  }

  notesOn = (on) => this.#notes.filter((it) => it.on === on).map(({ note }) => note);

  addIssue(by, fields) {
    const [iid, created_at] = [this.issues.length + 1, this.#now()];
    const issue = { iid, state: 'opened', labels: [], author: user(by), created_at, updated_at: created_at, ...fields };
    this.issues.push(issue);
    return issue;
  }

  label(issue, by, name, action = 'add') {
    if (issue.labels.includes(name) === (action === 'add')) return;
    issue.labels = action === 'add' ? [...issue.labels, name] : issue.labels.filter((it) => it !== name);
    issue.updated_at = this.#now();
    const event = { id: ++this.#lastId, user: user(by), created_at: issue.updated_at, label: { name }, action };
    this.#labelEvents.push({ issue, event });
  }

  #now() {
    this.#lastTime = Math.max(Date.now(), this.#lastTime + 1);
    return new Date(this.#lastTime).toISOString();
  }

  #git = (...args) => execaSync('git', ['--git-dir', this.remote, ...args], { reject: false }).stdout;
  #tip = (branch) => this.#git('rev-parse', '--verify', '--quiet', `refs/heads/${branch}`);
  #request = (iid) => this.mergeRequests[iid - 1];
  #jobsOf = (id, isWanted) =>
    this.#jobs.filter((it) => it.pipeline.id === Number(id) && isWanted(it)).map(({ job }) => job);

  /** A merge request follows its branch only while it is open, and each new commit is a version. */
  #view(request) {
    const head_sha = request?.state === 'opened' && this.#tip(request.source_branch);
    if (head_sha && head_sha !== request.sha) {
      const start_sha = this.#tip(request.target_branch);
      const base_sha = this.#git('merge-base', start_sha, head_sha);
      Object.assign(request, { sha: head_sha, diff_refs: { base_sha, start_sha, head_sha } });
      const commits = { head_commit_sha: head_sha, base_commit_sha: base_sha, start_commit_sha: start_sha };
      const created_at = this.#now();
      this.#versions.unshift({ id: ++this.#lastId, merge_request_id: request.iid, created_at, ...commits });
      this.#git('update-ref', `refs/merge-requests/${request.iid}/head`, head_sha);
    }
    return request;
  }

  #diffsOf({ base_commit_sha: base, head_commit_sha: head }) {
    const paths = this.#git('diff', '--name-only', base, head).split('\n');
    const hunks = (path) => this.#git('diff', base, head, '--', path).replace(/^.*?(?=^@@)/ms, '');
    return paths.map((path) => ({ old_path: path, new_path: path, diff: hunks(path) }));
  }

  #written(body) {
    this.quickActions.push(...(body.match(/^\/\w+/gm) ?? []));
    return body;
  }

  /** By the method, and the path below the project's with its ids left out. */
  #handlers = {
    'GET ': () => found(this.project),
    'GET personal_access_tokens/self': () => found(this.token),
    'GET members/all': ({ query }) => ({
      list: Object.entries(LEVELS).flatMap(([name, access_level]) =>
        name.includes(query) ? { ...user(name), access_level } : [],
      ),
    }),
    'GET merge_requests': ({ source_branch }) => ({
      list: this.mergeRequests
        .filter((it) => it.source_branch === source_branch)
        .map((it) => this.#view(it))
        .map(({ diff_refs, head_pipeline, ...basic }) => basic)
        .reverse(),
    }),
    'POST merge_requests': ({ description, ...given }) => {
      if (this.mergeRequests.some((it) => it.state === 'opened' && it.source_branch === given.source_branch)) {
        return failure(409, ['Another open merge request already exists for this source branch: !1']);
      }
      if (given.title.length > 255) return failure(400, { title: ['is too long (maximum is 255 characters)'] });
      const iid = this.mergeRequests.length + 1;
      const web_url = `${this.url}/${PROJECT}/-/merge_requests/${iid}`;
      const projects = { source_project_id: PROJECT_ID, target_project_id: PROJECT_ID };
      const request = { iid, web_url, state: 'opened', has_conflicts: false, ...projects, ...given };
      this.mergeRequests.push({ ...request, description: this.#written(description) });
      return { status: 201, body: this.#view(this.#request(iid)) };
    },
    'GET merge_requests/': (_, iid) => found(this.#view(this.#request(iid))),
    'PUT merge_requests/': ({ description }, iid) =>
      found(Object.assign(this.#request(iid), { description: this.#written(description) })),
    'GET merge_requests//versions': (_, iid) => ({
      list: this.#versions.filter((it) => it.merge_request_id === Number(iid)),
    }),
    'GET merge_requests//versions/': (_, _iid, id) => {
      const version = this.#versions.find((it) => it.id === Number(id));
      return found({ ...version, diffs: this.#diffsOf(version) });
    },
    'GET merge_requests//discussions': (_, iid) => ({
      list: this.notesOn(this.#request(iid)).map((note) => ({
        id: `${note.id}`,
        individual_note: !note.type,
        notes: [note],
      })),
    }),
    'POST merge_requests//discussions': ({ body, position }, iid) => {
      const { base_sha, head_sha, new_path, new_line, old_line } = position;
      const added = [
        ...this.#git('diff', '-U0', base_sha, head_sha, '--', new_path).matchAll(/^@@ \S+ \+(\d+)(?:,(\d+))?/gm),
      ];
      const isAdded = added.some(
        ([, start, length = 1]) => new_line >= Number(start) && new_line < Number(start) + Number(length),
      );
      const lineAt = (commit, line) => this.#git('show', `${commit}:${new_path}`).split('\n')[line - 1];
      const isKept = old_line && lineAt(base_sha, old_line) === lineAt(head_sha, new_line);
      if (isAdded ? old_line : !isKept)
        return failure(400, '400 Bad request - Note {:line_code=>["must be a valid line code"]}');
      const note = this.addNote(this.#request(iid), 'maintainer', this.#written(body), { type: 'DiffNote', position });
      return { status: 201, body: { id: `${note.id}`, individual_note: false, notes: [note] } };
    },
    'POST merge_requests//notes': ({ body }, iid) => ({
      status: 201,
      body: this.addNote(this.#request(iid), 'maintainer', this.#written(body)),
    }),
    'GET pipelines': ({ sha }) => ({
      list: this.#pipelines.filter((it) => it.sha === sha && it.source !== 'parent_pipeline'),
    }),
    'GET pipelines//jobs': (_, id) => ({
      list: this.#jobsOf(id, ({ job, external }) => !external && !job.downstream_pipeline),
    }),
    'GET pipelines//bridges': (_, id) => ({ list: this.#jobsOf(id, ({ job }) => job.downstream_pipeline) }),
    'GET jobs//trace': (_, id) => ({
      headers: { 'content-type': 'text/plain' },
      body: this.#jobs.find(({ job }) => job.id === Number(id)).log ?? '',
    }),
    'GET repository/commits/': (_, id) => found({ id, parent_ids: this.#git('rev-parse', `${id}^@`).split('\n') }),
    'GET repository/commits//statuses': (_, sha) => ({
      list: this.#jobs
        .filter(({ pipeline }) => pipeline.sha === sha)
        .map(({ pipeline, job: { downstream_pipeline, ...job } }) => ({ ...job, sha, pipeline_id: pipeline.id })),
    }),
    'GET issues': ({ state, labels }) => ({
      list: this.issues
        .filter((it) => it.state === state && (labels === 'Any' || it.labels.includes(labels)))
        .reverse(),
    }),
    'GET issues/': (_, iid) => found(this.issues[iid - 1]),
    'PUT issues/': ({ add_labels, remove_labels }, iid) => {
      this.label(this.issues[iid - 1], 'maintainer', add_labels ?? remove_labels, add_labels ? 'add' : 'remove');
      return found(this.issues[iid - 1]);
    },
    'GET issues//notes': ({ sort }, iid) => {
      const notes = this.notesOn(this.issues[iid - 1]);
      return { list: sort === 'asc' ? notes : notes.reverse() };
    },
    'POST issues//notes': ({ body }, iid) => ({
      status: 201,
      body: this.addNote(this.issues[iid - 1], 'maintainer', this.#written(body)),
    }),
    'PUT issues//notes/': ({ body }, iid, id) => {
      const note = this.notesOn(this.issues[iid - 1]).find((it) => it.id === Number(id));
      return found(note && Object.assign(note, { body: this.#written(body) }));
    },
    'GET issues//resource_label_events': (_, iid) => ({
      list: this.#labelEvents.filter(({ issue }) => issue.iid === Number(iid)).map(({ event }) => event),
    }),
  };

  async #serve(incoming, response) {
    const url = new URL(incoming.url, this.url);
    const sent = await text(incoming).catch(() => '');
    const request = {
      method: incoming.method,
      path: url.pathname.replace('/gitlab/api/v4/', ''),
      parameters: { ...Object.fromEntries(url.searchParams), ...(sent && JSON.parse(sent)) },
      authorization: incoming.headers.authorization,
    };
    this.requests.push(request);
    const reply = (await this.intercept(request)) ?? this.#route(request);
    const { status = 200, headers, body } = reply.list ? page(url, reply.list) : reply;
    response.writeHead(status, { 'content-type': 'application/json', ...headers });
    response.end(typeof body === 'string' ? body : JSON.stringify(body));
  }

  #route({ method, path, parameters, authorization }) {
    if (authorization !== `Bearer ${this.env.GITLAB_TOKEN}`) return failure(401, '401 Unauthorized');
    for (const route of Object.keys(ROUTES)) {
      const match = new RegExp(`^${route.replace(/{\w+}/g, '([^/]+)')}$`).exec(`${method} ${path}`);
      if (!match) continue;
      const [, project, ...ids] = match;
      if (project && ![PROJECT, `${PROJECT_ID}`].includes(decodeURIComponent(project)))
        return failure(404, '404 Project Not Found');
      const reply = this.#handlers[route.replace(/projects\/{id}\/?|{\w+}/g, '')](parameters, ...ids);
      this.departures.push(
        ...departures(route, parameters, reply.status >= 400 ? undefined : (reply.list ?? reply.body)),
      );
      return reply;
    }
    this.departures.push(`There is no ${method} ${path}`);
    return failure(404, '404 Not Found');
  }
}

function page(url, list) {
  const number = Number(url.searchParams.get('page') ?? 1);
  url.searchParams.set('page', `${number + 1}`);
  const headers = number * PAGE_SIZE < list.length ? { link: `<${url}>; rel="next"` } : {};
  return { headers, body: list.slice((number - 1) * PAGE_SIZE, number * PAGE_SIZE) };
}
