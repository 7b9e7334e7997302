// On Linux a script that confines nothing stands in for sandbox-exec, so all but the profile's effect is tested.
import { readdirSync, readFileSync, readlinkSync, statSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { afterAll, describe, expect, test, vi } from "vitest";
import { INSIDE } from "../../src/sandbox/sandbox.js";
import { FIXED_FOLDERS, LineRewriter, rooter } from "../../src/sandbox/seatbelt/paths.js";
import { profileOf } from "../../src/sandbox/seatbelt/profile.js";
import { openSeatbelt } from "../../src/sandbox/seatbelt/seatbelt.js";
import { CART, CART_FIX } from "../support/projects.js";
import { tempRepo } from "../support/repo.js";
import { commandContract, isolationContract, limitsContract, sessionContract } from "./support/contract.js";
import { openSharedFolder } from "./support/shared-folder.js";

const NETSTAT = `Active Internet connections (including servers)
Proto Recv-Q Send-Q  Local Address          Foreign Address        (state)
tcp4       0      0  192.168.1.5.52000      192.0.2.1.443          ESTABLISHED
tcp4       0      0  127.0.0.1.5432         *.*                    LISTEN
tcp6       0      0  ::1.5432               *.*                    LISTEN
tcp46      0      0  *.8080                 *.*                    LISTEN
udp4       0      0  *.5353                 *.*
udp4       0      0  *.*                    *.*
`;

const shared = openSharedFolder();
afterAll(() => shared.close());
const isMac = process.platform === "darwin";
const perUser = shared.folder({ "DARWIN_USER_TEMP_DIR/xcrun_db": "", "DARWIN_USER_CACHE_DIR/other": "" });
const standIns = shared.folder({
  sandboxExec: '#!/bin/sh\ncp "$2" "$(dirname "$0")/profile"; shift 2; exec "$@"',
  netstat: `#!/bin/sh\necho '${NETSTAT}'`,
  getconf: `#!/bin/sh\necho "${perUser}/$1/"`,
  xcodeSelect: "#!/bin/sh\necho /Applications/Xcode_26.app/Contents/Developer",
});
const mac = Object.fromEntries(readdirSync(standIns).map((name) => [name, join(standIns, name)]));
const lastProfile = () => readFileSync(join(standIns, "profile"), "utf8").replace(/[^"]*\/rp-\w+\/r/g, "ROOT");
const setting = isMac ? { name: "seatbelt" } : { mac };

vi.mock("../../src/sandbox/sandboxes.js", () => ({ openSandbox: () => openSeatbelt(isMac ? undefined : mac) }));

describe("seatbelt", () => {
  for (const part of [commandContract, limitsContract, sessionContract, ...(isMac ? [isolationContract] : [])])
    part(shared, setting);

  test("a fix is proven, with the same test IDs as in any sandbox", async () => {
    await using repo = tempRepo(CART);
    const tests = { fixed: ["test/cart.test.js::rounds"] };
    expect(await repo.verify({ "src/cart.js": CART_FIX })).toMatchObject({ verdict: "PASS", tests });
  });

  test("scripts, links and paths that set-up wrote lead to the next command's own copy", async () => {
    const [environment, first, second] = [
      shared.folder(),
      shared.folder({ name: "first" }),
      shared.folder({ name: "second" }),
    ];
    const setUp = `echo "#!/bin/sh\ncat $PWD/name" >"$1/show"; chmod 555 "$1/show"; ln -s "$PWD/name" "$1/link"`;
    const run = (source, writable, script) =>
      shared.drive(setting, {
        argv: ["sh", "-c", script, "sh", INSIDE.environment],
        cwd: INSIDE.source,
        mounts: [
          { source, target: INSIDE.source, writable: true },
          { source: environment, target: INSIDE.environment, writable },
        ],
      });
    await run(first, true, setUp);
    expect((await run(second, false, '"$1/show"; cat "$1/link"')).output).toBe("secondsecond");
    expect(readFileSync(join(environment, "show"), "utf8")).toBe(`#!/bin/sh\ncat ${INSIDE.source}/name\n`);
    expect(readlinkSync(join(environment, "link"))).toBe(`${INSIDE.source}/name`);
  });

  test("a path that is sent on stdin works, and the copy's own files are not touched", async () => {
    const source = shared.folder({ notes: `see ${INSIDE.source}\n` });
    const changed = () => statSync(join(source, "notes"), { bigint: true }).ctimeNs;
    const before = changed();
    const { output } = await shared.drive(setting, {
      argv: ["sh", "-c", 'read -r folder; ls "$folder"'],
      input: `${INSIDE.source}\n`,
      mounts: [{ source, target: INSIDE.source, writable: true }],
    });
    expect([output, changed()]).toEqual(["notes\n", before]);
  });

  test("nothing is mounted through a link in the copy, and the copy is given back", async () => {
    const [source, outside] = [shared.folder(), shared.folder()];
    symlinkSync(outside, join(source, "link"));
    const { error } = await shared.drive(setting, {
      argv: ["true"],
      mounts: [
        { source, target: INSIDE.source, writable: true },
        { source: shared.folder({ a: "" }), target: `${INSIDE.source}/link/deep/modules` },
      ],
    });
    expect(error.message).toContain(`${INSIDE.source}/link/deep`);
    expect([readdirSync(source), readdirSync(outside)]).toEqual([["link"], []]);
  });

  test("the profile of an offline command closes the host's ports, and keeps a frozen file from being written", async () => {
    const source = shared.folder({ frozen: "" });
    const mounts = [
      { source, target: INSIDE.source, writable: true },
      { source: join(source, "frozen"), target: `${INSIDE.source}/frozen` },
    ];
    await shared.drive({ mac }, { argv: ["true"], mounts });
    const profile = lastProfile();
    expect(profile).toMatch(/^\(version 1\)\n\(deny default\)\n/);
    expect(profile).toContain(
      '(allow file-write* file-link (subpath "ROOT/repopilot/src"))\n(deny file-write* file-link (subpath "ROOT/repopilot/src/frozen"))',
    );
    expect(profile).toMatch(/\(deny network-outbound \(remote ip "localhost:5432"\) .*8080.*5353"\)\)$/);
    expect(profile).not.toMatch(/\*:\*|trustd|pseudo-tty|52000/);
  });

  test("an agent's profile opens only its own ports and services", async () => {
    await shared.drive({ mac }, { argv: ["true"], hostPorts: [8080], macServices: ["com.apple.SecurityServer"] });
    const profile = lastProfile();
    expect(profile).toMatch(/\(deny network-outbound \(remote ip "localhost:5432"\) \(remote ip "localhost:5353"\)\)$/);
    expect(profile).toMatch(/trustd.*SecurityServer"\)\)\n\(allow pseudo-tty\)/);
    expect(profile).not.toMatch(/\*:\*|dnssd/);
  });

  test("Apple's tools get the chosen Xcode, and per-user folders of their own that do not outlive the session", async () => {
    const temporary = join(perUser, "DARWIN_USER_TEMP_DIR");
    const script = 'cd "$(cat)/$DIRHELPER_USER_DIR_SUFFIX" && touch xcrun_db && printf %s "$DIRHELPER_USER_DIR_SUFFIX"';
    const { output } = await shared.drive({ mac }, { argv: ["sh", "-c", script], input: temporary });
    expect(lastProfile()).toContain(`(allow file-write* file-link (subpath "${temporary}/${output}"))`);
    expect(lastProfile()).toContain('(subpath "/Applications/Xcode_26.app")');
    expect(lastProfile()).not.toContain(`(subpath "${temporary}")`);
    expect(readdirSync(temporary)).toEqual(["xcrun_db"]);
  });
});

test("no path can add a rule to a profile", () => {
  const skeleton = (path) =>
    profileOf({ places: [{ path, writable: true }], root: path, network: false, closedPorts: [] }).replace(
      /"(\\.|[^"\\])*"/gs,
      "TEXT",
    );
  const name = fc.string({ unit: fc.constantFrom(...'"\\() \n;a'), minLength: 1 });
  fc.assert(
    fc.property(name, (text) => skeleton(`/own/${text}`) === skeleton("/own/plain")),
    { seed: 1 },
  );
});

test("only whole fixed paths get the root", () => {
  const rooted = rooter("/tmp/r", FIXED_FOLDERS, ["/tmp/node"]);
  expect(rooted("--out=/repopilot/out/a file:///repopilot/src /tmp:/tmp/x")).toBe(
    "--out=/tmp/r/repopilot/out/a file:///tmp/r/repopilot/src /tmp/r/tmp:/tmp/r/tmp/x",
  );
  const others = "/Users/me/repopilot/src ../repopilot /tmpfs /repopilot.yaml /tmp/node/bin /tmp/r/tmp";
  expect(rooted(others)).toBe(others);
});

test("a stream is rewritten alike wherever it is cut", () => {
  const piece = fc.constantFrom("/tmp/r", "/", "\n", "é", "x");
  const property = fc.property(fc.array(piece), fc.integer({ min: 1, max: 9 }), (pieces, size) => {
    const [bytes, rewriter] = [Buffer.from(pieces.join("")), new LineRewriter((text) => text.replaceAll("/tmp/r", ""))];
    const chunks = [];
    for (let at = 0; at < bytes.length; at += size) chunks.push(rewriter.next(bytes.subarray(at, at + size)));
    return Buffer.concat([...chunks, rewriter.rest()]).toString() === pieces.join("").replaceAll("/tmp/r", "");
  });
  fc.assert(property, { seed: 1 });
});
