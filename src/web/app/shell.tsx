import { MoonIcon, PlusIcon, SunIcon } from '@primer/octicons-react';
import { useEffect, useLayoutEffect, useRef, useState } from 'react';
import { Link, Route, Switch, useLocation } from 'wouter';
import { BoardScreen } from './boards/screen.js';
import { address } from './data/address.js';
import { useAction, useRead } from './data/calls.js';
import { connection } from './data/changes.js';
import { useStore } from './data/store.js';
import { HistoryScreen } from './history.js';
import { InboxScreen } from './inbox/screen.js';
import { Keys } from './keys.js';
import { Button } from './parts/controls.js';
import { Sign } from './parts/marks.js';
import { Notices } from './parts/notices.js';
import { Contained, Missing } from './parts/states.js';
import { RunScreen } from './runs/screen.js';
import { StartScreen } from './start.js';

export function Shell() {
  const [path] = useLocation();
  const main = useRef<HTMLElement>(null);
  const shown = useRef(path);
  useEffect(() => {
    if (shown.current === path) return;
    shown.current = path;
    scrollTo(0, 0);
    // As after a page load, the keyboard and a screen reader begin at the new screen.
    if (!main.current?.contains(document.activeElement)) main.current?.focus({ preventScroll: true });
  }, [path]);

  return (
    <>
      <a className="skip button" href="#main">
        Skip to the content
      </a>
      <header className="top">
        <nav aria-label="Main">
          <Link className="brand" href={address('/')}>
            <img src={address('/assets/icon.svg')} alt="" width={24} height={24} /> Gaffer
          </Link>
          <Link className="tab wide-only" href={address('/')} aria-current={path === '/' ? 'page' : undefined}>
            Inbox
          </Link>
          <Link className="tab" href={address('/history')} aria-current={path === '/history' ? 'page' : undefined}>
            History
          </Link>
        </nav>
        <Connection />
        <Keys />
        <Theme />
        <Link className="button primary" href={address('/new')}>
          <PlusIcon size={14} /> New task
        </Link>
      </header>
      <main id="main" ref={main} tabIndex={-1}>
        <Outage />
        <Contained key={path}>
          <Switch>
            <Route path="/" component={InboxScreen} />
            <Route path="/history" component={HistoryScreen} />
            <Route path="/new">{() => <StartScreen kind="task" />}</Route>
            <Route path="/new/plan">{() => <StartScreen kind="plan" />}</Route>
            <Route path="/runs/:id">{({ id }) => <RunScreen id={id} />}</Route>
            <Route path="/boards/:id">{({ id }) => <BoardScreen id={id} />}</Route>
            <Route>
              <Missing message="The dashboard has no such page." />
            </Route>
          </Switch>
        </Contained>
      </main>
      <Notices />
    </>
  );
}

function Connection() {
  const state = useStore(connection);
  return (
    <span className={`connection ${state}`}>{{ connecting: 'Connecting', live: 'Live', lost: 'Offline' }[state]}</span>
  );
}

/** Says why nothing moves, if that is so. */
function Outage() {
  const isLost = useStore(connection) === 'lost';
  const isDown = useRead('service', {}).data?.isMissed;
  const up = useAction('up');
  if (!isLost && !isDown) return null;
  return (
    <div className="banner" role="alert">
      <Sign mark="warn" />
      {isLost ? (
        <p>
          <strong>The connection is lost.</strong> This page reconnects by itself once <code>gaffer web</code> is back
          at this address.
        </p>
      ) : (
        <>
          <p>
            <strong>The service is down,</strong> so no run or board makes progress. Coders that were running still are.
          </p>
          <Button busy={up.isPending} onClick={() => up.mutate({})}>
            Start the service
          </Button>
        </>
      )}
    </div>
  );
}

const systemTheme = () => (matchMedia('(prefers-color-scheme: dark)').matches ? 'dark' : 'light');

/** Follows the system, unless the user has chosen the other. */
function Theme() {
  const [chosen, setChosen] = useState(() => localStorage.getItem('theme') ?? '');
  useLayoutEffect(() => {
    document.documentElement.style.colorScheme = chosen;
    localStorage.setItem('theme', chosen);
  }, [chosen]);
  const isDark = () => (chosen || systemTheme()) === 'dark';
  const toggle = () => {
    const next = isDark() ? 'light' : 'dark';
    setChosen(next === systemTheme() ? '' : next);
  };
  return (
    <button type="button" className="icon-button" aria-label="Switch between light and dark" onClick={toggle}>
      {isDark() ? <SunIcon /> : <MoonIcon />}
    </button>
  );
}
