// Preloaded into the command. Kills it at the first transaction that writes an event: just before the commit, or just
// after it, as KILL_AT_COMMIT says.
import Libsql from "libsql";

const { prepare } = Libsql.prototype;
let hasEvent = false;

const dieIf = (moment) => process.env.KILL_AT_COMMIT === moment && process.kill(process.pid, "SIGKILL");

Libsql.prototype.prepare = function (sql) {
  const statement = prepare.call(this, sql);
  const run = statement.run.bind(statement);
  statement.run = (...parameters) => {
    hasEvent ||= sql.startsWith('insert into "events"');
    if (sql !== "commit" || !hasEvent) return run(...parameters);
    dieIf("before");
    const result = run(...parameters);
    dieIf("after");
    return result;
  };
  return statement;
};
