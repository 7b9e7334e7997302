// macOS has no process namespace, so a session's processes are told from the rest by their descent.
import { execFile } from "node:child_process";
import { promisify } from "node:util";
import type { Usage } from "../usage.js";

const COLUMNS = ["pid", "ppid", "pgid", "rss", "time", "lstart"];

interface Row {
  pid: number;
  parent: number;
  group: number;
  bytes: number;
  cpuSeconds: number;
  /** With the start time, since IDs are used again. */
  identity: string;
}

function rowOf(line: string): Row {
  const [pid, parent, group, kilobytes, time = "", ...start] = line.trim().split(/\s+/);
  return {
    pid: Number(pid),
    parent: Number(parent),
    group: Number(group),
    bytes: Number(kilobytes) * 1024,
    cpuSeconds: time.split(":").reduce((total, part) => total * 60 + Number.parseFloat(part), 0),
    identity: [pid, ...start].join(" "),
  };
}

export class Family {
  private readonly known = new Set<string>();
  private readonly groups = new Set<number>();

  /** `onGroups` hears of the process groups that may still have members. */
  constructor(private readonly onGroups: (groups: number[]) => void) {}

  add(leader: number): void {
    this.groups.add(leader);
    this.onGroups([...this.groups]);
  }

  /** The leaders' groups, those that were seen before, and all of their descendants. */
  async members(): Promise<Row[]> {
    const args = ["-A", ...COLUMNS.flatMap((name) => ["-o", `${name}=`])];
    const earlier = [...this.groups];
    const { stdout } = await promisify(execFile)("/bin/ps", args, { env: { LC_ALL: "C" }, maxBuffer: 2 ** 26 });
    const rows = stdout.trim().split("\n").map(rowOf);
    // An empty group's ID may go to a stranger.
    const empty = earlier.filter((group) => !rows.some((row) => row.group === group));
    for (const group of empty) this.groups.delete(group);
    if (empty.length > 0) this.onGroups([...this.groups]);
    const members = new Set(rows.filter(({ group, identity }) => this.groups.has(group) || this.known.has(identity)));
    for (const member of members) {
      this.known.add(member.identity);
      for (const row of rows) if (row.parent === member.pid) members.add(row);
    }
    return [...members];
  }

  async usage(): Promise<Usage> {
    const members = await this.members();
    return {
      processes: members.length,
      memoryBytes: members.reduce((total, { bytes }) => total + bytes, 0),
      cpuSeconds: members.reduce((total, { cpuSeconds }) => total + cpuSeconds, 0),
    };
  }
}
