// One repository of a GitHub on loopback. Branches come from a real bare remote; the test scripts everything else.
// Replies have the shapes of GitHub's OpenAPI description, cut down to the fields that matter here.
import { once } from 'node:events';
import { createServer } from 'node:http';
import { createServer as createSecureServer } from 'node:https';
import { text } from 'node:stream/consumers';
import { execaSync } from 'execa';
import { failure, found, inState, NAME, NOT_FOUND, OWNER, person, SITE, TOKEN_OWNER } from './replies.js';
import { ScriptedIssues } from './scripted-issues.js';

const invalid = (error) => failure(422, 'Validation Failed', { errors: [{ resource: 'PullRequest', ...error }] });

export const primaryRateLimit = (seconds) => ({
  ...failure(403, 'API rate limit exceeded for user ID 1.'),
  headers: { 'x-ratelimit-remaining': '0', 'x-ratelimit-reset': `${Math.ceil(Date.now() / 1000) + seconds}` },
});

export const secondaryRateLimit = (seconds?) => ({
  ...failure(403, 'You have exceeded a secondary rate limit. Please wait a few minutes before you try again.'),
  headers: seconds === undefined ? {} : { 'retry-after': `${seconds}` },
});

export class ScriptedGitHub {
  /** Every request so far: `{method, path, query, body, authorization}`. */
  requests = [];
  pulls = [];
  /** Every commit that a pull request has been shown at. */
  headsShown = new Set();
  issues = new ScriptedIssues(this.pulls);
  /** By login: admin, write, read or none. Anyone else is unknown to GitHub. */
  permissions = { [TOKEN_OWNER]: 'admin' };
  /**
   * Called before a request is served, and awaited. It may script more, or return a reply in place of the real one:
   * `{status, headers, body}`, where a body that is a string is sent as it is.
   */
  intercept = (_request) => undefined;
  /** What the token may not read, as a pattern of paths. */
  forbidden;
  /** A pattern of `METHOD path`. The next such request takes effect, and is answered with a 502. */
  loseReplyTo;
  /** The checks that every branch requires, by its protection and by a ruleset, and a ruleset's workflows. */
  required = { protection: [], ruleset: [], workflows: [] };
  /** `scopes` are the token's, which GitHub tells in a header. */
  repository = { private: false, archived: false, permissions: { push: true }, scopes: 'repo, workflow' };
  token = 'scripted-token';
  url;

  #checkRuns = [];
  #workflows = {};
  #workflowRuns = [];
  #logs = {};
  #statuses = [];
  #reviews = [];
  #comments = [];
  #lastId = 1000;
  #server;

  /** Pages are small, so that every list of any length is paged. */
  constructor(
    readonly remote,
    readonly pageSize = 2,
  ) {}

  /** With `tls`, which is `{address, key, cert}`, it serves HTTPS. */
  static async start(remote, { pageSize, tls } = {}) {
    const github = new ScriptedGitHub(remote, pageSize);
    const address = tls?.address ?? '127.0.0.1';
    github.#server = tls ? createSecureServer(tls) : createServer();
    github.#server.on('request', (request, response) => github.#serve(request, response));
    await once(github.#server.listen(0, address), 'listening');
    github.url = `${tls ? 'https' : 'http'}://${address}:${github.#server.address().port}/api/v3`;
    return github;
  }

  async close() {
    this.#server.closeAllConnections();
    await new Promise((resolve) => this.#server.close(resolve));
  }

  /** What points Gaffer at this GitHub. */
  get env() {
    return { GITHUB_API_URL: this.url, GH_REPO: `${OWNER}/${NAME}`, GH_TOKEN: this.token };
  }

  headOf(branch) {
    const args = ['--git-dir', this.remote, 'rev-parse', '--verify', '--quiet', `refs/heads/${branch}`];
    return execaSync('git', args, { reject: false }).stdout || undefined;
  }

  addIssue(issue) {
    return this.issues.add(issue);
  }

  /** With no conclusion, it is in progress. With a log, it is a GitHub Actions job. */
  addCheckRun(commit, { name, conclusion = null, summary = null, suite = 1, log, status = 'in_progress' }) {
    const id = ++this.#lastId;
    this.#logs[id] = log;
    this.#checkRuns.unshift({
      id,
      name,
      head_sha: commit,
      status: conclusion ? 'completed' : status,
      conclusion,
      html_url: `${SITE}/runs/${id}`,
      app: { slug: log ? 'github-actions' : 'other-ci' },
      check_suite: { id: suite },
      output: { title: null, summary, text: null },
    });
  }

  /** Its jobs are the check runs of the same suite. Returns the run, whose `conclusion` may be set later. */
  addWorkflowRun(
    commit,
    {
      name,
      runName = name,
      conclusion = null,
      status = 'in_progress',
      suite = 1,
      event = 'pull_request',
      at = new Date().toISOString(),
    },
  ) {
    const id = ++this.#lastId;
    this.#workflows[name] ??= { id, name, path: `.github/workflows/${name}.yml`, state: 'active' };
    const run = {
      id,
      name: runName,
      path: this.#workflows[name].path,
      workflow_id: this.#workflows[name].id,
      check_suite_id: suite,
      head_sha: commit,
      event,
      conclusion,
      get status() {
        return this.conclusion ? 'completed' : status;
      },
      created_at: at,
      run_started_at: at,
      html_url: `${SITE}/actions/runs/${id}`,
    };
    this.#workflowRuns.unshift(run);
    return run;
  }

  addStatus(commit, { context, state, description = null }) {
    const id = ++this.#lastId;
    this.#statuses = this.#statuses.filter((it) => it.head_sha !== commit || it.status.context !== context);
    this.#statuses.unshift({
      head_sha: commit,
      status: { id, context, state, description, target_url: `https://ci.example/${id}` },
    });
  }

  /** Returns the review. To dismiss it, set its `state` to DISMISSED. Comments are `{path, line, body}`. */
  addReview(number, { author, state, body = '', comments = [], at = new Date().toISOString() }) {
    const id = ++this.#lastId;
    const user = person(author);
    const commit_id = this.#view(this.#pull(number)).head.sha;
    const html_url = `${SITE}/pull/${number}#pullrequestreview-${id}`;
    const review = { id, user, state, body, commit_id, html_url, submitted_at: at };
    this.#reviews.push({ number, review });
    for (const comment of comments) {
      this.#comments.push({ number, comment: { id: ++this.#lastId, pull_request_review_id: id, user, ...comment } });
    }
    return review;
  }

  reviewsOf = (number) => this.#reviews.filter((it) => it.number === Number(number)).map((it) => it.review);
  reviewCommentsOf = (number) => this.#comments.filter((it) => it.number === Number(number)).map((it) => it.comment);

  closePull(number, { merged = false } = {}) {
    const pull = this.#pull(number);
    Object.assign(pull, this.#view(pull), { state: 'closed', merged_at: merged ? new Date().toISOString() : null });
  }

  #pull = (number) => this.pulls.find((pull) => pull.number === Number(number));
  /** A pull request follows its branch only while it is open. */
  #view = (pull) => {
    if (pull.state !== 'open') return pull;
    const [head, base] = [pull.head, pull.base].map(this.#atTip);
    this.headsShown.add(head.sha);
    return { ...pull, head, base };
  };
  #atTip = (side) => ({ ...side, sha: this.headOf(side.ref) });
  /** The lines of a file that a review can comment on. */
  #linesOfDiff(base, head, path) {
    const { stdout } = execaSync('git', ['--git-dir', this.remote, 'diff', `${base}...${head}`, '--', path]);
    return [...stdout.matchAll(/^@@ \S+ \+(\d+)(?:,(\d+))?/gm)].flatMap(([, start, length = 1]) =>
      Array.from({ length }, (_, index) => Number(start) + index),
    );
  }
  #commitOf = (ref) => (ref.startsWith('heads/') ? this.headOf(ref.slice('heads/'.length)) : ref);

  #routes = {
    ...this.issues.routes,
    [`GET /api/v3/repos/${OWNER}/${NAME}`]: () => {
      const { scopes, ...body } = this.repository;
      return { headers: { 'x-oauth-scopes': scopes }, body };
    },
    'GET pulls': ({ query }) => {
      const pulls = this.pulls.filter(
        (pull) => inState(pull, query) && (!query.head || pull.head.label === query.head),
      );
      return { list: pulls.map(this.#view).reverse() };
    },
    'POST pulls': ({ body }) => this.openPull(body),
    'GET pulls/(\\d+)': (_, number) => found(this.#pull(number) && this.#view(this.#pull(number))),
    'PATCH pulls/(\\d+)': ({ body }, number) => found(this.#view(Object.assign(this.#pull(number), body))),
    'GET pulls/(\\d+)/reviews': (_, number) => ({ list: this.reviewsOf(number) }),
    'POST pulls/(\\d+)/reviews': ({ body: { event, body, comments = [] } }, number) => {
      const { base, head } = this.#view(this.#pull(number));
      if (!comments.every(({ path, line }) => this.#linesOfDiff(base.sha, head.sha, path).includes(line))) {
        return failure(422, 'Unprocessable Entity', { errors: ['Line could not be resolved'] });
      }
      const state = { COMMENT: 'COMMENTED', APPROVE: 'APPROVED', REQUEST_CHANGES: 'CHANGES_REQUESTED' }[event];
      return {
        body: this.addReview(Number(number), { author: TOKEN_OWNER, state: state ?? 'PENDING', body, comments }),
      };
    },
    'GET pulls/(\\d+)/comments': (_, number) => ({ list: this.reviewCommentsOf(number) }),
    'GET commits/(.+)/check-runs': (_, ref) => ({
      list: byCommit(this.#checkRuns, this.#commitOf(ref)),
      under: 'check_runs',
    }),
    'GET commits/(.+)/status': (_, ref) => ({
      list: byCommit(this.#statuses, this.#commitOf(ref)).map((it) => it.status),
      under: 'statuses',
    }),
    'GET actions/workflows': () => ({ list: Object.values(this.#workflows), under: 'workflows' }),
    'GET actions/runs': ({ query }) => ({
      list: query.head_sha ? byCommit(this.#workflowRuns, query.head_sha) : this.#workflowRuns,
      under: 'workflow_runs',
    }),
    'GET actions/runs/(\\d+)/jobs': (_, id) => {
      const run = this.#workflowRuns.find((it) => it.id === Number(id));
      const jobs = byCommit(this.#checkRuns, run.head_sha).filter((it) => it.check_suite.id === run.check_suite_id);
      return { list: jobs.map(({ app, check_suite, output, ...job }) => ({ ...job, run_id: run.id })), under: 'jobs' };
    },
    'GET branches/(.+)': (_, name) => {
      const contexts = this.required.protection;
      const enabled = contexts.length > 0;
      const checks = contexts.map((context) => ({ context, app_id: null }));
      const required_status_checks = { enforcement_level: enabled ? 'everyone' : 'off', contexts, checks };
      return found(this.headOf(name) && { name, protected: enabled, protection: { enabled, required_status_checks } });
    },
    'GET rules/branches/(.+)': () => ({
      list: [
        ...this.required.ruleset.map((context) => ({
          type: 'required_status_checks',
          parameters: { required_status_checks: [{ context }], strict_required_status_checks_policy: false },
        })),
        ...this.required.workflows.map((path) => ({
          type: 'workflows',
          parameters: { workflows: [{ path, repository_id: 7 }] },
        })),
      ],
    }),
    'GET actions/jobs/(\\d+)/logs': (_, job) => ({ status: 302, headers: { location: `/storage/${job}` }, body: '' }),
    'GET /storage/(\\d+)': (_, job) => ({ headers: { 'content-type': 'text/plain' }, body: this.#logs[job] }),
    'GET collaborators/([^/]+)/permission': (_, login) => {
      const permission = this.permissions[login];
      return found(permission && { permission, role_name: permission, user: { login } });
    },
  };

  openPull({ head, base, title, body = null }) {
    const label = `${OWNER}:${head}`;
    if (!this.headOf(head)) return invalid({ field: 'head', code: 'invalid' });
    if (!this.headOf(base)) return invalid({ field: 'base', code: 'invalid' });
    if (body?.length > 65_536) return invalid({ code: 'custom', message: 'body is too long' });
    if (this.pulls.some((pull) => pull.state === 'open' && pull.head.ref === head && pull.base.ref === base)) {
      return invalid({ code: 'custom', message: `A pull request already exists for ${label}.` });
    }
    const number = this.issues.nextNumber;
    const refs = { head: { ref: head, label }, base: { ref: base } };
    const pull = { number, title, body, ...refs, labels: [], state: 'open', merged_at: null, mergeable: null };
    this.pulls.push({ ...pull, html_url: `${SITE}/pull/${number}` });
    return { status: 201, body: this.#view(this.#pull(number)) };
  }

  async #serve(incoming, response) {
    const url = new URL(incoming.url, this.url);
    const sent = await text(incoming).catch(() => '');
    const request = {
      method: incoming.method,
      path: decodeURIComponent(url.pathname).replace(`/api/v3/repos/${OWNER}/${NAME}/`, ''),
      query: Object.fromEntries(url.searchParams),
      body: sent ? JSON.parse(sent) : undefined,
      authorization: incoming.headers.authorization,
    };
    this.requests.push(request);
    const reply = (await this.intercept(request)) ?? this.#route(request);
    const lost = this.loseReplyTo?.test(`${request.method} ${request.path}`) && failure(502, 'Bad Gateway');
    if (lost) this.loseReplyTo = undefined;
    const { status = 200, headers, body } = lost || (reply.list ? this.#page(url, reply) : reply);
    response.writeHead(status, { 'content-type': 'application/json; charset=utf-8', ...headers });
    response.end(typeof body === 'string' ? body : JSON.stringify(body));
  }

  #route(request) {
    if (request.authorization?.replace(/^(token|bearer) /i, '') !== this.token) return failure(401, 'Bad credentials');
    if (this.forbidden?.test(request.path)) return failure(403, 'Resource not accessible by personal access token');
    for (const [route, handle] of Object.entries(this.#routes)) {
      const match = new RegExp(`^${route}$`).exec(`${request.method} ${request.path}`);
      if (match) return handle(request, ...match.slice(1));
    }
    return NOT_FOUND;
  }

  #page(url, { list, under }) {
    const size = Math.min(this.pageSize, Number(url.searchParams.get('per_page') ?? 30));
    const page = Number(url.searchParams.get('page') ?? 1);
    const last = Math.ceil(list.length / size);
    const link = (to, rel) => {
      url.searchParams.set('page', `${to}`);
      return `<${url}>; rel="${rel}"`;
    };
    const items = list.slice((page - 1) * size, page * size);
    return {
      headers: page < last ? { link: `${link(page + 1, 'next')}, ${link(last, 'last')}` } : {},
      body: under ? { total_count: list.length, [under]: items } : items,
    };
  }
}

const byCommit = (items, commit) => items.filter((it) => it.head_sha === commit);
