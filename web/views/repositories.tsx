import { Link } from "wouter";
import type { IndexReport } from "../../src/core/plan.js";
import { plural } from "../../src/core/text.js";
import { post, request } from "../api/client.js";
import { refreshRepositories, useAction, useRepositories } from "../api/queries.js";
import type { Repository } from "../api/types.js";
import { Badge, Failure, Heading, Loaded } from "../parts/basics.js";
import { Button } from "../parts/button.js";
import { AddRepository, chooseRepository } from "../parts/repository-picker.js";

/** Each gives what to tell the person. */
const CHORES = {
  async Index(path: string) {
    const { symbols, files } = await post<IndexReport>(`${path}/index`);
    return `The index has ${plural(symbols, "symbol")} in ${plural(files, "file")}.`;
  },
  Update: (path: string) => post(`${path}/update`).then(() => "It is up to date."),
  Remove: (path: string) =>
    request(path, "DELETE")
      .then(refreshRepositories)
      .then(() => ""),
};

function Row({ id, name, url, path }: Repository) {
  const chore = useAction({ mutationFn: (which: keyof typeof CHORES) => CHORES[which](`/repositories/${id}`) });
  const chores = url ? (["Index", "Update", "Remove"] as const) : (["Index", "Remove"] as const);
  return (
    <li className="row repository">
      <span className="row-text">
        <strong>
          {name} <Badge label={url ? "Clone" : "Checkout"} tone="plain" />
        </strong>
        <span className="muted">{url ?? path}</span>
        {chore.data && <span role="status">{chore.data}</span>}
      </span>
      <span className="buttons">
        <Link href="/new" className="button" onClick={() => chooseRepository(id)}>
          New run
        </Link>
        {chores.map((which) => (
          <Button
            key={which}
            isOff={chore.isPending}
            isBusy={chore.isPending && chore.variables === which}
            onClick={() => chore.start(which)}
          >
            {which}
          </Button>
        ))}
      </span>
      <Failure error={chore.error} />
    </li>
  );
}

export function Repositories() {
  return (
    <div className="page">
      <Heading title="Repositories" />
      <AddRepository />
      <Loaded query={useRepositories()}>
        {({ repositories }) => (
          <ul className="card rows">
            {repositories.map((repository) => (
              <Row key={repository.id} {...repository} />
            ))}
          </ul>
        )}
      </Loaded>
    </div>
  );
}
