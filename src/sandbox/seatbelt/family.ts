// macOS has no process namespace, so a command's processes are told from the rest by their descent.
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

  constructor(private readonly leader: number) {}

  /** The leader's group, those that were seen before, and all of their descendants. */
  async members(): Promise<Row[]> {
    const args = ["-A", ...COLUMNS.flatMap((name) => ["-o", `${name}=`])];
    const { stdout } = await promisify(execFile)("/bin/ps", args, { env: { LC_ALL: "C" }, maxBuffer: 2 ** 26 });
    const rows = stdout.trim().split("\n").map(rowOf);
    const members = new Set(rows.filter(({ group, identity }) => group === this.leader || this.known.has(identity)));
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
