import { client } from "../api/queries.js";
import { Heading } from "../parts/basics.js";
import { Field, Form, Submit } from "../parts/form.js";
import { remember } from "../preferences.js";

export function signIn(token: string): void {
  remember("token", token);
  client.resetQueries();
}

export function SignIn({ wasRefused }: { wasRefused: boolean }) {
  return (
    <Form name="sign-in" className="card stack sign-in" onSubmit={(field) => signIn(field("token")?.trim() ?? "")}>
      <Heading title="Sign in" />
      <p className="muted">
        Open the link that <code>repopilot serve</code> printed, or give the value of <code>REPOPILOT_TOKEN</code>.
      </p>
      {wasRefused && (
        <p className="callout warn" role="alert">
          The server does not take that token. A generated one changes at every start.
        </p>
      )}
      <Field label="Token">
        <input name="token" type="password" required pattern="\s*[!-~]+\s*" autoComplete="current-password" />
      </Field>
      <Submit>Sign in</Submit>
    </Form>
  );
}
