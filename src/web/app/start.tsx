import { RepoIcon } from '@primer/octicons-react';
import { Link } from 'wouter';
import { navigate } from 'wouter/use-browser-location';
import type { Answers } from '../protocol.js';
import { address, runAddress } from './data/address.js';
import { useAction, useRead } from './data/calls.js';
import { useDraft } from './data/store.js';
import { Button, Form } from './parts/controls.js';
import { distinctEnd } from './parts/names.js';
import { Empty, Loaded, useTitle } from './parts/states.js';

const KINDS = {
  task: {
    path: '/new',
    title: 'New task',
    lead: 'A coder works on a branch of its own. Nothing ships until your checks pass.',
    field: 'Task',
    hint: 'What should be different, and how would you know that it works?',
    button: 'Start task',
  },
  plan: {
    path: '/new/plan',
    title: 'New plan',
    lead: 'A planner reads the repository and writes task files. You read them before any coder starts.',
    field: 'Goal',
    hint: 'Something too large for one task',
    button: 'Start plan',
  },
};

type Kind = keyof typeof KINDS;

export function StartScreen({ kind }: { kind: Kind }) {
  const { title, lead } = KINDS[kind];
  useTitle(title);
  return (
    <div className="slim">
      <div className="heading">
        <div>
          <h1>{title}</h1>
          <p className="lead">{lead}</p>
        </div>
      </div>
      <nav className="switch" aria-label="What to start">
        {Object.entries(KINDS).map(([each, { path, title }]) => (
          <Link key={each} href={address(path)} aria-current={each === kind ? 'page' : undefined}>
            {title.replace('New', 'A')}
          </Link>
        ))}
      </nav>
      <Loaded query={useRead('repos', {})} what="the repositories">
        {(repos) =>
          repos.length > 0 ? (
            <StartForm kind={kind} repos={repos} />
          ) : (
            <Empty icon={RepoIcon} title="No repository yet">
              <p>
                Start <code>gaffer web</code> inside a repository, or run one task there with <code>gaffer run</code>.
              </p>
            </Empty>
          )
        }
      </Loaded>
    </div>
  );
}

function aimOf({ branch, deliver }: Answers['target'], kind: Kind): string {
  if (!deliver) return 'Starts from its default branch.';
  const from = `Starts from ${branch ?? 'the commit that is checked out'}`;
  if (kind === 'plan' || !branch) return `${from}.`;
  const then = {
    branch: `waits for you to merge it into ${branch}`,
    merge: `is merged into ${branch} once it passes`,
    pr: `becomes a pull request to ${branch}`,
  };
  return `${from}, and ${then[deliver]}.`;
}

function StartForm({ kind, repos }: { kind: Kind; repos: string[] }) {
  const { field, hint, button } = KINDS[kind];
  const [draft, change] = useDraft('form', { repo: '', text: '', check: '' });
  const { text, check } = draft;
  const repo = draft.repo || (repos[0] ?? '');
  // The list's order changes as runs start, so the repository is pinned with the first key.
  const write = (changed: Partial<typeof draft>) => change({ repo, ...changed });
  const target = useRead('target', { repo });
  const base = target.data?.branch ?? undefined;
  const started = ({ run }: { run: string }) => {
    change({ text: '', check: '' });
    navigate(runAddress(run));
    return undefined;
  };
  const start = useAction('start', started);
  const plan = useAction('plan', started);
  const send = () =>
    kind === 'plan'
      ? plan.mutate({ repo, base, text })
      : start.mutate({ repo, base, text, check: check.trim() || undefined });
  return (
    <Form className="card fields" onSend={send}>
      <label htmlFor="repo">Repository</label>
      <select id="repo" value={repo} onChange={({ target }) => write({ repo: target.value })}>
        {[...new Set([...repos, repo])].map((path) => (
          <option key={path} value={path}>
            {distinctEnd(path, repos)} ({path})
          </option>
        ))}
      </select>
      <p className={target.error ? 'bad' : 'dim'}>
        {target.error?.message ?? (target.data ? aimOf(target.data, kind) : '…')}
      </p>
      <label htmlFor="text">{field}</label>
      <textarea
        id="text"
        required
        // biome-ignore lint/a11y/noAutofocus: writing here is all that the screen is for
        autoFocus
        placeholder={hint}
        value={text}
        onChange={({ target }) => write({ text: target.value })}
      />
      {kind === 'task' && (
        <>
          <label htmlFor="check">
            Check <span className="dim">(optional; in place of those in gaffer.toml)</span>
          </label>
          <input
            id="check"
            placeholder="npm test"
            value={check}
            onChange={({ target }) => write({ check: target.value })}
          />
        </>
      )}
      <div className="buttons">
        <span className="dim wide-only">
          <kbd>Ctrl</kbd> <kbd>Enter</kbd>
        </span>
        <Button type="submit" tone="primary" busy={start.isPending || plan.isPending}>
          {button}
        </Button>
      </div>
    </Form>
  );
}
