// What a proof costs beside the bare suite, and how our own cost grows. Usage: speed.js [help] [hook] [suite] [scale]
import { mkdirSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { BIN, median, timed } from "./support/timing.js";

const ROUNDS = 3;
const scratch = mkdtempSync(join(tmpdir(), "repopilot-speed-"));
const home = join(scratch, "home");
const BUG = "def total(cents):\n    return cents // 2\n";
const FAILING = "from till import total\n\n\ndef test_rounds():\n    assert total(999) == 500\n";

/** A pytest project with one bug. Its fix is left uncommitted. */
function project(name, files) {
  const cwd = join(scratch, name);
  for (const [path, text] of Object.entries({ "till.py": BUG, "tests/test_till.py": FAILING, ...files })) {
    mkdirSync(dirname(join(cwd, path)), { recursive: true });
    writeFileSync(join(cwd, path), text);
  }
  const git = "git -c user.name=Bench -c user.email=bench@localhost -c gc.auto=0";
  timed(["sh", "-c", `git init -q && git add -A && ${git} commit -qm Base && git repack -adq`], { cwd });
  writeFileSync(join(cwd, "till.py"), BUG.replace("cents //", "(cents + 1) //"));
  return cwd;
}

/** A store of its own has no baseline. Installed dependencies are in the home folder, and stay. */
function verify(cwd, store) {
  const report = "data:text/javascript,process.on('exit',()=>console.error(JSON.stringify(process.resourceUsage())))";
  const argv = [
    process.execPath,
    "--import",
    report,
    BIN,
    "verify",
    "--fresh",
    "--json",
    "--db",
    join(scratch, `${store}.db`),
  ];
  const { stdout, stderr, seconds } = timed(argv, { cwd, env: { ...process.env, REPOPILOT_HOME: home } });
  if (JSON.parse(stdout).verdict !== "PASS") throw new Error(`The fix was not proven: ${stdout}`);
  const { userCPUTime, systemCPUTime, maxRSS } = JSON.parse(stderr.trim().split("\n").at(-1));
  return { seconds, ownCpu: (userCPUTime + systemCPUTime) / 1e6, megabytes: maxRSS / 1024 };
}

/** The same interpreter and pytest, with no sandbox and no copy. */
function bare(cwd) {
  const environments = join(home, "environments");
  const python = readdirSync(environments, { recursive: true }).find((path) => path.endsWith("venv/bin/python"));
  const env = { ...process.env, PYTHONDONTWRITEBYTECODE: "1" };
  const { status, stdout, seconds } = timed([join(environments, python), "-m", "pytest", "-qp", "no:cacheprovider"], {
    cwd,
    env,
  });
  if (status !== 0) throw new Error(`The bare suite failed: ${stdout.slice(-500)}`);
  return seconds;
}

const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));
const ratio = (value, against) => `${value.toFixed(2)} s, ${(value / against).toFixed(2)}×`;

const parts = {
  help() {
    const pairs = times(30, () =>
      [
        ["-e", "0"],
        [BIN, "--help"],
      ].map((args) => timed([process.execPath, ...args]).seconds),
    );
    const [node, help] = [0, 1].map((side) => median(pairs.map((pair) => pair[side])));
    console.log(`--help: ${(help * 1000).toFixed(0)} ms, ${(help / node).toFixed(2)}× node -e 0`);
  },

  hook() {
    const options = {
      cwd: project("hook", {}),
      env: { ...process.env, REPOPILOT_HOME: home },
      input: '{"session_id":"a"}',
    };
    timed([process.execPath, BIN, "hooks", "run", "claude", "stop"], options);
    const pairs = times(30, () =>
      [
        ["-e", "0"],
        [BIN, "hooks", "run", "claude", "stop"],
      ].map((args) => timed([process.execPath, ...args], options).seconds),
    );
    const [node, hook] = [0, 1].map((side) => median(pairs.map((pair) => pair[side])));
    console.log(`a stop with nothing changed: ${(hook * 1000).toFixed(0)} ms, ${(hook / node).toFixed(2)}× node -e 0`);
  },

  suite() {
    const busy =
      "import time\n\nimport pytest\n\n\n@pytest.mark.parametrize('n', range(50))\ndef test_busy(n):\n    end = time.process_time() + 0.02\n    while time.process_time() < end:\n        pass\n";
    const cwd = project("suite", Object.fromEntries(times(10, (index) => [`tests/test_busy_${index}.py`, busy])));
    verify(cwd, "set-up");
    const rounds = times(ROUNDS, (round) => [
      bare(cwd),
      verify(cwd, `round-${round}`).seconds,
      verify(cwd, `round-${round}`).seconds,
    ]);
    const [plain, cold, cached] = [0, 1, 2].map((column) => median(rounds.map((round) => round[column])));
    console.log(
      `bare suite: ${plain.toFixed(2)} s\nverify, no baseline: ${ratio(cold, plain)}\nverify, baseline cached: ${ratio(cached, plain)}`,
    );
  },

  scale() {
    for (const size of [1, 10]) {
      const cases =
        "import pytest\n\n\n@pytest.mark.parametrize('n', range(500))\ndef test_case(n):\n    assert n >= 0\n";
      const modules = times(7000 * size, (index) => [`lib/${index % 200}/module_${index}.py`, `VALUE = ${index}\n`]);
      const tests = times(10 * size, (index) => [`tests/test_many_${index}.py`, cases]);
      const cwd = project(`scale-${size}`, Object.fromEntries([...modules, ...tests]));
      const { seconds, ownCpu, megabytes } = verify(cwd, `scale-${size}`);
      const plain = bare(cwd);
      const own = `our process: ${ownCpu.toFixed(1)} CPU s, ${megabytes.toFixed(0)} MB`;
      console.log(
        `${modules.length} files, ${tests.length * 500} tests: bare ${plain.toFixed(1)} s; verify ${seconds.toFixed(1)} s; ${own}`,
      );
    }
  },
};

try {
  for (const name of process.argv.length > 2 ? process.argv.slice(2) : Object.keys(parts)) parts[name]();
} finally {
  rmSync(scratch, { recursive: true, force: true });
}
