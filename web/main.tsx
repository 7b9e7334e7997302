import { QueryClientProvider } from "@tanstack/react-query";
import { createRoot } from "react-dom/client";
import { Router } from "wouter";
import { useHashLocation } from "wouter/use-hash-location";
import { client } from "./api/queries.js";
import { Shell } from "./shell.js";
import { signIn } from "./views/sign-in.js";
import "./styles/base.css";
import "./styles/controls.css";
import "./styles/lists.css";
import "./styles/run.css";
import "./styles/diff.css";

/** The sign-in link has the token in its fragment, which is sent nowhere. It must not stay in the address bar. */
function takeToken(): void {
  const token = /^#token=(.+)/.exec(location.hash)?.[1];
  if (!token) return;
  signIn(token);
  history.replaceState(null, "", "/#/");
}

history.scrollRestoration = "manual";
takeToken();
addEventListener("hashchange", takeToken);

createRoot(document.body).render(
  <QueryClientProvider client={client}>
    <Router hook={useHashLocation}>
      <Shell />
    </Router>
  </QueryClientProvider>,
);
