// The scripted GitHub's issues, with their labels, events, edits and comments.
import { failure, found, inState, NOT_FOUND, person, SITE, TOKEN_OWNER } from './replies.js';

/** GitHub's times are in whole seconds. */
const stamp = (at = Date.now()) => new Date(at).toISOString().replace(/\.\d+/, '');

export class ScriptedIssues {
  #issues = [];
  #events = [];
  #edits = [];
  #comments = [];
  #lastId = 5000;

  /** To GitHub, a pull request is an issue too, and the two share their numbers. */
  constructor(readonly pulls) {}

  get nextNumber() {
    return this.#issues.length + this.pulls.length + 1;
  }

  add({ title, body = null, labels = [], state = 'open', author = TOKEN_OWNER, at = Date.now() }) {
    const number = this.nextNumber;
    const times = { created_at: stamp(at), updated_at: stamp(at) };
    this.#issues.push({ number, title, body, state, labels: [], user: person(author), ...times });
    for (const name of labels) this.label(number, name, { by: author, at });
    return number;
  }

  label(number, name, act = {}) {
    if (this.labelsOf(number).includes(name)) return;
    const label = { name, color: 'ededed' };
    this.#get(number).labels.push(label);
    this.#record(number, { event: 'labeled', label }, act);
  }

  unlabel(number, name, act = {}) {
    const issue = this.#get(number);
    issue.labels = issue.labels.filter((label) => label.name !== name);
    this.#record(number, { event: 'unlabeled', label: { name, color: 'ededed' } }, act);
  }

  close(number) {
    this.#get(number).state = 'closed';
    this.#record(number, { event: 'closed' }, {});
  }

  /** A new title is an event. A new body is none: only GraphQL tells of it. */
  edit(number, { title, body, by, at }) {
    const issue = this.#get(number);
    if (title) this.#record(number, { event: 'renamed', rename: { from: issue.title, to: title } }, { by, at });
    if (body) this.#edits.unshift({ number, editedAt: stamp(at), editor: { login: by } });
    Object.assign(issue, { title: title ?? issue.title, body: body ?? issue.body, updated_at: stamp(at) });
  }

  comment(number, body, { by = TOKEN_OWNER } = {}) {
    const id = ++this.#lastId;
    const html_url = `${SITE}/issues/${number}#issuecomment-${id}`;
    const comment = { id, body, user: person(by), html_url, created_at: stamp(), updated_at: stamp() };
    this.#comments.push({ number: Number(number), comment });
    this.#get(number).updated_at = stamp();
    return comment;
  }

  deleteComment(id) {
    this.#comments = this.#comments.filter(({ comment }) => comment.id !== id);
  }

  labelsOf = (number) => this.#get(number).labels.map(({ name }) => name);
  commentsOn = (number) => this.#comments.filter((it) => it.number === Number(number)).map((it) => it.comment);

  #all = () =>
    [...this.#issues, ...this.pulls.map((pull) => ({ ...pull, pull_request: { html_url: pull.html_url } }))].sort(
      (a, b) => a.number - b.number,
    );
  #get = (number) => this.#all().find((issue) => issue.number === Number(number));

  #record(number, event, { by = TOKEN_OWNER, at }) {
    const whole = { id: ++this.#lastId, actor: person(by), created_at: stamp(at), ...event };
    this.#events.push({ number: Number(number), event: whole });
    this.#get(number).updated_at = stamp(at);
  }

  routes = {
    'GET issues': ({ query }) => {
      const labelled = ({ labels }) =>
        !query.labels || labels.some(({ name }) => name.toLowerCase() === query.labels.toLowerCase());
      const issues = this.#all().filter((issue) => inState(issue, query) && labelled(issue));
      return { list: query.direction === 'asc' ? issues : issues.reverse() };
    },
    'GET issues/(\\d+)': (_, number) => found(this.#get(number)),
    'GET issues/(\\d+)/events': (_, number) => ({
      list: this.#events.filter((it) => it.number === Number(number)).map((it) => it.event),
    }),
    'GET issues/(\\d+)/comments': (_, number) => ({ list: this.commentsOn(number) }),
    'POST issues/(\\d+)/comments': ({ body: { body } }, number) =>
      body?.length <= 65_536 ? { status: 201, body: this.comment(number, body) } : failure(422, 'Validation Failed'),
    'PATCH issues/comments/(\\d+)': ({ body: { body } }, id) => {
      const { comment } = this.#comments.find((it) => it.comment.id === Number(id)) ?? {};
      return found(comment && Object.assign(comment, { body, updated_at: stamp() }));
    },
    'POST issues/(\\d+)/labels': ({ body }, number) => {
      for (const name of body.labels) this.label(number, name);
      return { body: this.#get(number).labels };
    },
    'DELETE issues/(\\d+)/labels/(.+)': (_, number, name) => {
      if (!this.labelsOf(number).includes(name)) return NOT_FOUND;
      this.unlabel(number, name);
      return { body: this.#get(number).labels };
    },
    'POST /api/graphql': ({ body: { variables } }) => {
      const nodes = this.#edits.filter((it) => it.number === variables.number).map(({ number, ...edit }) => edit);
      const [{ editedAt = null, editor = null } = {}] = nodes;
      const issue = { lastEditedAt: editedAt, editor, userContentEdits: { nodes } };
      return { body: { data: { repository: { issue } } } };
    },
  };
}
