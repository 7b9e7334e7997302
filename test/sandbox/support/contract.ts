// What every sandbox promises.
import { randomInt, randomUUID } from "node:crypto";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { INSIDE } from "../../../src/sandbox/sandbox.js";
import { DECOY, processList } from "./shared-folder.js";

const sh = (script, ...args) => ["sh", "-c", script, "sh", ...args];
const node = (script) => ["node", "-e", script];

function toolsOf(shared, setting) {
  return {
    run: (command) => shared.drive(setting, command),
    folder: (files) => shared.folder(files, setting.owner),
    /** A command that the process list shows by a name of its own. */
    sleeper: () => `sleep ${randomInt(1e6, 1e9)}`,
  };
}

export function commandContract(shared, setting) {
  const { run, folder } = toolsOf(shared, setting);

  test("a command gets its words, variables, folder, PATH and input, and gives its output and exit code", async () => {
    const awkward = `it's "quoted", $HOME \`id\` \\ and\ntwo lines`;
    const source = folder({ "sub/bin/greet": "#!/bin/sh\necho hello" });
    const exit = await run({
      argv: sh('greet; pwd; echo "$HOME"; printf "%s|%s|" "$1" "$VALUE"; cat; exit 3', awkward),
      cwd: `${INSIDE.source}/sub`,
      env: { VALUE: awkward },
      path: [`${INSIDE.source}/sub/bin`],
      mounts: [{ source, target: INSIDE.source }],
      input: "some input",
    });
    expect(exit.output).toBe(`hello\n${INSIDE.source}/sub\n${INSIDE.home}\n${awkward}|${awkward}|some input`);
    expect([exit.code, exit.limit]).toEqual([3, undefined]);
  });

  test("a command can be answered while it runs, and its stderr is kept", async () => {
    const exit = await run({ argv: sh('echo ready; read -r line; echo "got $line" >&2'), onReady: "answer" });
    expect(exit).toMatchObject({ code: 0, output: "ready\ngot an answer\n", stdoutBytes: 6 });
  });

  test("later mounts lie over earlier ones, and only what is written to a writable one stays", async () => {
    const source = folder({ "modules/.keep": "", 'odd, "name".txt': "odd\n" });
    const modules = folder({ "a.txt": "module\n", "cache/.keep": "" });
    const exit = await run({
      argv: sh(
        "cat modules/a.txt odd* ~/.config/tool/rc && echo 1 >made && echo 2 >modules/cache/x && mkdir ~/.config/new",
      ),
      cwd: INSIDE.source,
      mounts: [
        { source: folder(), target: INSIDE.source },
        { source, target: INSIDE.source, writable: true },
        { source: join(source, 'odd, "name".txt'), target: `${INSIDE.source}/odd, "name".txt` },
        { source: modules, target: `${INSIDE.source}/modules` },
        { target: `${INSIDE.source}/modules/cache` },
        { source: join(folder({ rc: "setting\n" }), "rc"), target: `${INSIDE.home}/.config/tool/rc` },
      ],
    });
    expect(exit).toMatchObject({ code: 0, output: "module\nodd\nsetting\n" });
    expect(readFileSync(join(source, "made"), "utf8")).toBe("1\n");
    expect([join(modules, "cache/x"), join(source, "modules/a.txt")].filter(existsSync)).toEqual([]);
  });

  test("a secret in a variable is not in the host's process list", async () => {
    const [secret, source] = [randomUUID(), folder()];
    let list = "";
    const exit = await run({
      argv: sh('echo ready; until [ -e "$1/seen" ]; do sleep 0.1; done; echo "$KEY"', source),
      env: { KEY: secret },
      mounts: [{ source, target: source }],
      whenReady() {
        list = processList();
        writeFileSync(join(source, "seen"), "");
      },
    });
    expect(exit.output).toContain(secret);
    expect(list).toContain(source);
    expect(list).not.toContain(secret);
  });
}

export function isolationContract(shared, setting) {
  const { run, folder } = toolsOf(shared, setting);

  test("code cannot read the host's files or variables, or write outside its writable mounts", async () => {
    const [outside, source] = [folder({ decoy: DECOY }), folder({ "tests/frozen": "frozen" })];
    const writes = ["/new", "/usr/new", "/etc/new", "$1/new", "tests/frozen", `${INSIDE.environment}/new`];
    const script = `exec 2>&1
      cat "$1/decoy" /proc/[0-9]*/environ "/proc/1/root$1/decoy"; echo; env
      for path in ${writes.join(" ")}; do (echo x >"$path") && echo "WROTE $path"; done
      mv tests/frozen tests/other && echo "WROTE by moving the file"
      mv tests other && echo "WROTE by moving its folder"
      [ -w /proc/sys/kernel/core_pattern ] && echo "WROTE could change the kernel"
      echo x >tests/new && echo finished`;
    const inCopy = (path, writable) => ({ source: join(source, path), target: join(INSIDE.source, path), writable });
    const { output } = await run({
      // One stream, or a complaint could split a line.
      argv: sh(`exec 2>&1; ${script}`, outside),
      cwd: INSIDE.source,
      mounts: [
        ...[inCopy("", true), inCopy("tests", true), inCopy("tests/frozen", false)],
        { source: folder(), target: INSIDE.environment },
      ],
    });
    expect(output).toMatch(/^finished$/m);
    expect(output).not.toContain(DECOY);
    expect(output).not.toMatch(/^WROTE/m);
  });

  test("code has its own loopback, cannot reach the host's, and has an account", async () => {
    const { output } = await run({
      argv: node(`
        const net = require("net");
        const reaches = (port) => new Promise((resolve) =>
          net.connect(port, "127.0.0.1").on("connect", () => resolve(true)).on("error", () => resolve(false)));
        reaches(process.env.HOST_PORT).then((host) => {
          const server = net.createServer().listen(0, "127.0.0.1", async () => {
            console.log(host, await reaches(server.address().port), !!require("os").userInfo().username);
            process.exit();
          });
        });`),
    });
    expect(output).toBe("false true true\n");
  });

  test("a session reaches the ports of the host that it is given, and no other", async () => {
    const exit = await run({
      reachesGreeter: true,
      argv: node(`
        const ask = (port) => require("stream/consumers").text(require("net").connect(port, "127.0.0.1")).catch(() => "closed");
        Promise.all([process.env.GREETER_PORT, process.env.HOST_PORT].map(ask)).then((said) => console.log(...said));`),
    });
    expect(exit.error ?? exit.output).toBe("hello closed\n");
  });

  test.runIf(process.platform === "linux")("a process in the background has no hold on a later command", async () => {
    const meddle = `until [ -e started ]; do sleep 0.05; done
      read -r pid <started
      for fd in /proc/$pid/fd/* /proc/1/fd/0 /proc/[0-9]*/fd/[12]; do (echo "echo FORGED" >"$fd"); done
      (: <"/proc/$pid/mem") && echo traceable >done || echo closed >done`;
    const { exits } = await run({
      steps: [
        { argv: sh(`(${meddle}) &`) },
        { argv: sh("echo $$ >pid; mv pid started; until [ -s done ]; do sleep 0.05; done; cat done; exit 3") },
        { argv: sh("echo own") },
      ],
    });
    expect(exits.slice(1)).toMatchObject([
      { code: 3, output: "closed\n" },
      { code: 0, output: "own\n" },
    ]);
  });

  test.runIf(process.platform === "linux")("code has no capabilities and can gain none", async () => {
    const { exits } = await run({ steps: Array(2).fill({ argv: ["cat", "/proc/self/status"] }) });
    const status = expect.stringMatching(/^CapPrm:\s+0+\nCapEff:\s+0+$[\s\S]*^NoNewPrivs:\s+1$/m);
    expect(exits.map(({ output }) => output)).toEqual([status, status]);
  });
}

/** Each command here would go on for days, so only its limit can have ended it. */
export function limitsContract(shared, setting) {
  const { run, folder, sleeper } = toolsOf(shared, setting);
  const hold = (mb) => `dd if=/dev/zero bs=${mb * 2 ** 20} count=1 2>/dev/null | sleep 99999`;

  test("processes that each fit in memory, and together do not, reach the memory limit", async () => {
    const exit = await run({ argv: sh(`for n in 1 2 3 4; do ${hold(30)} & done; wait`), limits: { memory_mb: 80 } });
    expect(exit.limit).toBe("memory");
    expect(exit.code).not.toBe(0);
  });

  test("too many processes reach the process limit", async () => {
    const script = "n=0; while [ $n -lt 50 ]; do sleep 99999 & n=$((n + 1)); done; wait";
    expect((await run({ argv: sh(script), limits: { processes: 32 } })).limit).toBe("processes");
  });

  test("many small files reach the disk limit", async () => {
    const script = "for n in 1 2 3 4 5 6 7 8; do head -c 4000000 /dev/urandom >$n; done; sleep 99999";
    const mounts = [{ source: folder(), target: INSIDE.output, writable: true }];
    expect((await run({ argv: sh(script), cwd: INSIDE.output, mounts, limits: { disk_mb: 8 } })).limit).toBe("disk");
  });

  test("endless output reaches the output limit, and its start is kept", async () => {
    const exit = await run({ argv: sh("echo first; yes"), limits: { output_mb: 4 } });
    expect(exit.limit).toBe("output");
    expect(exit.output).toMatch(/^first\ny\n/);
    expect(exit.output.length).toBeLessThan(1_000_000);
  });

  const endings = {
    "its own end": [{}, "exit 0", { code: 0 }],
    "a time-out": [{ limits: { seconds: 3 } }, "wait", { limit: "time" }],
    "an abort": [{ onReady: "abort" }, "wait", { error: { message: "Stopped by the test." } }],
  };
  test.for(Object.keys(endings))("no process is left after %s", async (ending) => {
    const [[command, last, expected], stray] = [endings[ending], sleeper()];
    const exit = await run({ argv: sh(`trap '' TERM; ${stray} & echo ready; ${last}`), ...command });
    expect(exit).toMatchObject(expected);
    await expect.poll(processList).not.toContain(stray);
  });

  test("no process is left after we are killed", async () => {
    const stray = sleeper();
    expect(await run({ argv: sh(`${stray} & echo ready; wait`), onReady: "die" })).toEqual({});
    await expect.poll(processList).not.toContain(stray);
  });
}

export function sessionContract(yard, setting) {
  const { run, folder, sleeper } = toolsOf(yard, setting);
  const steps = (...scripts) => scripts.map((script) => ({ argv: sh(script) }));

  test("commands share /tmp and the home, and each has its own variables, folder, output and exit code", async () => {
    const { exits } = await run({
      env: { BOTH: "session", OWN: "session" },
      steps: [
        { argv: sh('echo 1 >"$TMPDIR/a"; echo 2 >~/b; printf "$BOTH $OWN"; exit 4'), env: { OWN: "a\nb" } },
        { argv: sh('cat "$TMPDIR/a" b -; echo "$OWN"'), cwd: INSIDE.home, input: "3\n" },
        steps("until [ -e c ]; do sleep 0.05; done; echo left >&2; exit 5", ": >c; echo right"),
        { argv: sh("yes | head -c 400000") },
      ],
    });
    expect(exits).toMatchObject([
      { code: 4, output: "session a\nb" },
      { code: 0, output: "1\n2\n3\nsession\n" },
      [
        { code: 5, output: "left\n" },
        { code: 0, output: "right\n" },
      ],
      { code: 0, output: "y\n".repeat(200_000) },
    ]);
  });

  test("a server that holds its command's stdout serves later commands, and ends with the session", async () => {
    const name = randomUUID();
    const server = `const { writeFileSync, writeSync } = require("fs");
      const server = require("net").createServer((socket) => {
        writeSync(1, "noise");
        socket.end("${name}");
      }).listen(0, "127.0.0.1", () => writeFileSync("port", server.address().port + "\\n"));`;
    const client = 'require("net").connect(+require("fs").readFileSync("port"), "127.0.0.1").pipe(process.stdout)';
    const { exits } = await run({
      steps: [
        { argv: sh(":") },
        { argv: sh('node -e "$1" & until [ -s port ]; do sleep 0.05; done', server) },
        // Docker gives up on the pipes of a command two seconds after its end.
        { argv: sh(`sleep ${setting.name === "docker" ? 2.5 : 0}; node -e "$1"`, client) },
      ],
    });
    expect(exits).toMatchObject(["", "", name].map((output) => ({ code: 0, output })));
    await expect.poll(processList).not.toContain(name);
  });

  test("the host reads and writes a writable mount between commands", async () => {
    const source = folder();
    const { exits } = await run({
      cwd: INSIDE.output,
      mounts: [{ source, target: INSIDE.output, writable: true }],
      steps: [
        { argv: sh("pwd >report") },
        { read: [source, "report"] },
        { write: [join(source, "script"), `echo done >${INSIDE.output}/result`] },
        { argv: ["sh", "script"] },
      ],
    });
    expect([exits[1], readFileSync(join(source, "result"), "utf8")]).toEqual([`${INSIDE.output}\n`, "done\n"]);
  });

  const hold = "dd if=/dev/zero bs=50000000 count=1 2>/dev/null | sleep 99999";
  const sleepers = "n=0; while [ $n -lt 25 ]; do sleep 99999 & n=$((n + 1)); done";
  const shared = {
    output: [{ output_mb: 1 }, "yes | head -c 700000", "yes | head -c 700000"],
    memory: [{ memory_mb: 80 }, `${hold} &`, hold],
    processes: [{ processes: 48 }, sleepers, `${sleepers}; wait`],
    time: [{ seconds: 4 }, ":", "sleep 99999"],
  };
  test.for(Object.keys(shared))("commands share the %s limit, and none runs after it", async (limit) => {
    const [limits, ...scripts] = shared[limit];
    const { exits } = await run({ limits, steps: steps(...scripts, "echo late") });
    expect(exits.map((exit) => [exit.code === 0, exit.limit])).toEqual([
      [true, undefined],
      [false, limit],
      [false, limit],
    ]);
    expect(exits[2].output).toBe("");
  });

  test.for(["die", "abort"])("what earlier commands left ends when we %s", async (onReady) => {
    const stray = sleeper();
    const { exits } = await run({ steps: steps(`${stray} &`, `${stray} &`, `echo ready; ${stray}`), onReady });
    expect(exits).toBeUndefined();
    await expect.poll(processList).not.toContain(stray);
  });
}

export function contract(shared, setting) {
  for (const part of [commandContract, isolationContract, limitsContract, sessionContract]) part(shared, setting);
}
