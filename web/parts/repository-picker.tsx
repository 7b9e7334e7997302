import { useMutation } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { post } from "../api/client.js";
import { refreshRepositories, useGrants, useRepositories } from "../api/queries.js";
import type { Repository } from "../api/types.js";
import { remember, useRemembered } from "../preferences.js";
import { Failure, Loaded } from "./basics.js";
import { Field, Form, Submit } from "./form.js";

export function AddRepository() {
  const { hosts = [], paths = [] } = useGrants().data ?? {};
  const add = useMutation({ mutationFn: (url: string) => post<Repository>("/repositories", { url }) });
  const sources = [
    hosts.length > 0 && `a URL on ${hosts.join(", ")}`,
    paths.length > 0 && `a path in ${paths.join(", ")}`,
  ];
  const allowed = sources.filter(Boolean).join(", or ");
  const submit = (url: string, form: HTMLFormElement) =>
    add.mutate(url, {
      onSuccess({ id }) {
        form.reset();
        remember("repository", id);
        refreshRepositories();
      },
    });
  return (
    <Form className="card stack" onSubmit={(field, form) => submit(field("url")?.trim() ?? "", form)}>
      <div className="inline">
        <Field label="Add a repository">
          <input name="url" required placeholder="https://github.com/pallets/flask.git" spellCheck={false} />
        </Field>
        <Submit isBusy={add.isPending}>Add</Submit>
      </div>
      <small>{allowed ? `Give ${allowed}.` : "Start the server with --allow-host or --allow-path to add one."}</small>
      <Failure error={add.error} />
    </Form>
  );
}

/** Gives its children the repository that was last chosen, and a control to choose another. */
export function InRepository({ children }: { children(repository: Repository, picker: ReactNode): ReactNode }) {
  const chosen = useRemembered("repository");
  return (
    <Loaded query={useRepositories()}>
      {({ repositories }) => {
        const current = repositories.find(({ id }) => id === chosen) ?? repositories[0];
        if (!current) return <AddRepository />;
        const isUnique = (name: string) => repositories.filter((each) => each.name === name).length === 1;
        return children(
          current,
          <Field label="Repository">
            <select value={current.id} onChange={({ target }) => remember("repository", target.value)}>
              {repositories.map(({ id, name, url, path }) => (
                <option key={id} value={id}>
                  {isUnique(name) ? name : (url ?? path)}
                </option>
              ))}
            </select>
          </Field>,
        );
      }}
    </Loaded>
  );
}
