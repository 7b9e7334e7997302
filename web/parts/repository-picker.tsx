import { type ReactNode, useEffect } from "react";
import { post } from "../api/client.js";
import { refreshRepositories, useAction, useGrants, useRepositories } from "../api/queries.js";
import type { Repository } from "../api/types.js";
import { recall, remember } from "../preferences.js";
import { keep, useKept } from "../tab-state.js";
import { Failure, Loaded } from "./basics.js";
import { Field, Form, Input, Submit } from "./form.js";

/** For this tab, and for those that are opened later. */
export function chooseRepository(id: string): void {
  keep("repository", id);
  remember("repository", id);
}

export function AddRepository() {
  const { hosts = [], paths = [] } = useGrants().data ?? {};
  const add = useAction({
    mutationFn: (url: string) => post<Repository>("/repositories", { url }),
    async onSuccess({ id }) {
      keep("add.url", undefined);
      await refreshRepositories();
      chooseRepository(id);
    },
  });
  const sources = [
    hosts.length > 0 && `a URL on ${hosts.join(", ")}`,
    paths.length > 0 && `a path in ${paths.join(", ")}`,
  ];
  const allowed = sources.filter(Boolean).join(", or ");
  return (
    <Form name="add" className="card stack" onSubmit={(field) => add.start(field("url")?.trim() ?? "")}>
      <div className="inline">
        <Input
          name="url"
          required
          maxLength={2000}
          pattern=".*\S.*"
          placeholder="https://github.com/pallets/flask.git"
        />
        <Submit isBusy={add.isPending}>Add</Submit>
      </div>
      <small>{allowed ? `Give ${allowed}.` : "Start the server with --allow-host or --allow-path to add one."}</small>
      <Failure error={add.error} />
    </Form>
  );
}

type Render = (repository: Repository, picker: ReactNode) => ReactNode;

/** Once a tab has shown a repository, only a choice in that tab changes it. */
function Chosen({ repositories, children }: { repositories: Repository[]; children: Render }) {
  const first = repositories.find(({ id }) => id === recall("repository")) ?? repositories[0];
  const [chosen] = useKept("repository", first?.id);
  useEffect(() => keep("repository", chosen), [chosen]);
  const current = repositories.find(({ id }) => id === chosen);
  const isUnique = (name: string) => repositories.filter((each) => each.name === name).length === 1;
  const picker = (
    <Field label="Repository" help={current ? undefined : "The one that was chosen here has been removed."}>
      <select value={current?.id ?? ""} onChange={({ target }) => chooseRepository(target.value)}>
        {!current && <option value="">Choose another</option>}
        {repositories.map(({ id, name, url, path }) => (
          <option key={id} value={id}>
            {isUnique(name) ? name : (url ?? path)}
          </option>
        ))}
      </select>
    </Field>
  );
  return current ? children(current, picker) : <div className="card stack">{picker}</div>;
}

/** Gives its children this tab's repository, and a control to choose another. */
export function InRepository({ children }: { children: Render }) {
  return (
    <Loaded query={useRepositories()}>
      {({ repositories }) =>
        repositories.length > 0 ? <Chosen repositories={repositories}>{children}</Chosen> : <AddRepository />
      }
    </Loaded>
  );
}
