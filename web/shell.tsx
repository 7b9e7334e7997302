import { useLayoutEffect, useRef } from "react";
import { Link, Route, Switch, useLocation } from "wouter";
import { unique } from "../src/core/collections.js";
import { hasCode } from "../src/core/errors.js";
import { useGrants } from "./api/queries.js";
import { Empty, Failure } from "./parts/basics.js";
import { Icon } from "./parts/icon.js";
import { remember, useMedia, useRemembered } from "./preferences.js";
import { RunView } from "./run/run.js";
import { Compare } from "./views/compare.js";
import { Inbox } from "./views/inbox.js";
import { NewRun } from "./views/new-run.js";
import { Repositories } from "./views/repositories.js";
import { Search } from "./views/search.js";
import { SignIn, signIn } from "./views/sign-in.js";

const SECTIONS = [
  ["/", "Inbox"],
  ["/new", "New run"],
  ["/search", "Search"],
  ["/repositories", "Repositories"],
] as const;

const scrolled = new Map<string, number>();

function ThemeButton() {
  const system = useMedia("(prefers-color-scheme: dark)") ? "dark" : "light";
  const theme = useRemembered("theme") || system;
  const other = theme === "dark" ? "light" : "dark";
  useLayoutEffect(() => document.documentElement.setAttribute("data-theme", theme), [theme]);
  const [label, change] = [`Use the ${other} theme`, () => remember("theme", other === system ? "" : other)];
  return (
    <button type="button" className="button quiet" aria-label={label} title={label} onClick={change}>
      <Icon name="theme" />
    </button>
  );
}

function Views() {
  return (
    <Switch>
      <Route path="/" component={Inbox} />
      <Route path="/new" component={NewRun} />
      <Route path="/search" component={Search} />
      <Route path="/repositories" component={Repositories} />
      <Route path="/compare/:ids">
        {({ ids }) => <Compare ids={unique(ids.split(",")).map(encodeURIComponent)} />}
      </Route>
      <Route path="/runs/:id/:tab?">
        {({ id, tab }) => <RunView key={id} id={encodeURIComponent(id)} tab={tab} />}
      </Route>
      <Route>
        <Empty title="There is no such page." />
      </Route>
    </Switch>
  );
}

export function Shell() {
  const token = useRemembered("token");
  const { error } = useGrants();
  const isSignedIn = Boolean(token) && !hasCode(error, "unauthorized");
  const main = useRef<HTMLElement>(null);
  const view = useLocation()[0].split("/", 3).join("/");
  // A view is read from its top, or from where it was left.
  useLayoutEffect(() => {
    main.current?.focus({ preventScroll: true });
    scrollTo(0, scrolled.get(view) ?? 0);
    const note = () => scrolled.set(view, scrollY);
    addEventListener("scroll", note);
    return () => removeEventListener("scroll", note);
  }, [view]);
  return (
    <>
      <header className="bar">
        <Link href="/" className="brand">
          <img src="/assets/logo.svg" alt="" />
          RepoPilot
        </Link>
        {isSignedIn && (
          <nav aria-label="Sections">
            {SECTIONS.map(([href, label]) => (
              <Link key={href} href={href} aria-current={href === view ? "page" : undefined}>
                {label}
              </Link>
            ))}
          </nav>
        )}
        <div className="tools">
          <a className="button quiet" href="/docs">
            API
          </a>
          <ThemeButton />
          {isSignedIn && (
            <button
              type="button"
              className="button quiet"
              aria-label="Sign out"
              title="Sign out"
              onClick={() => signIn("")}
            >
              <Icon name="leave" />
            </button>
          )}
        </div>
      </header>
      <main ref={main} tabIndex={-1}>
        {hasCode(error, "offline") && <Failure error={error} />}
        {isSignedIn ? <Views /> : <SignIn wasRefused={Boolean(token)} />}
      </main>
    </>
  );
}
