// What a warm proof of a Django project costs, beside its bare suite against a PostgreSQL and a Redis that already run.
// Usage: services.js [TESTS]
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { chmodSync, mkdirSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { BIN, median, timed } from "./support/timing.js";

const ROUNDS = 3;
const TESTS = Number(process.argv[2] ?? 600);
const NOBODY = 65534;
const scratch = mkdtempSync(join(tmpdir(), "repopilot-services-"));
const [cwd, home] = [join(scratch, "shop"), join(scratch, "home")];
const environments = join(home, "environments");
const BUG = "def split(cents, people):\n    return [cents // people] * people\n";
const FIX = "def split(cents, people):\n    return [cents // people + (i < cents % people) for i in range(people)]\n";

const FILES = {
  "requirements.txt": "Django>=5.2,<5.3\npsycopg[binary]\nredis\npytest-django\n",
  "pytest.ini": "[pytest]\nDJANGO_SETTINGS_MODULE = settings\n",
  "compose.yaml": `services:
  db: { image: "postgres:16", environment: { POSTGRES_USER: shop } }
  cache: { image: "redis:7" }
`,
  "settings.py": `import os

SECRET_KEY = "test"
MIGRATION_MODULES = {"auth": None, "contenttypes": None}
INSTALLED_APPS = ["django.contrib.auth", "django.contrib.contenttypes", "django.contrib.sessions", "ledger"]
DATABASES = {"default": {"ENGINE": "django.db.backends.postgresql", "NAME": "shop", "USER": "shop",
    "HOST": "127.0.0.1", "PORT": os.getenv("DB_PORT", "5432")}}
CACHES = {"default": {"BACKEND": "django.core.cache.backends.redis.RedisCache",
    "LOCATION": os.getenv("CACHE_URL", "redis://127.0.0.1:6379")}}
`,
  "ledger/__init__.py": "",
  "ledger/money.py": BUG,
  "ledger/models.py": `from django.db import models


class Share(models.Model):
    id = models.AutoField(primary_key=True)
    owner = models.ForeignKey("auth.User", models.CASCADE)
    cents = models.IntegerField()
`,
  "ledger/test_bills.py": `import pytest
from django.contrib.auth.models import User
from django.core.cache import cache
from django.db.models import Sum

from ledger.models import Share
from ledger.money import split


def bill(cents, people):
    for number, share in enumerate(split(cents, people)):
        Share.objects.create(owner=User.objects.create(username=f"user{number}"), cents=share)
        cache.set("total", Share.objects.aggregate(total=Sum("cents"))["total"])
    return cache.get("total")


@pytest.mark.parametrize("n", range(1, ${TESTS}))
def test_even(db, n):
    assert bill(20 * n, 20) == 20 * n


def test_remainder(db):
    assert bill(100, 3) == 100
`,
};

function verify() {
  const env = { ...process.env, REPOPILOT_HOME: home };
  const { stdout, seconds } = timed([process.execPath, BIN, "verify", "--json", "--fresh"], { cwd, env });
  const { verdict, tests } = JSON.parse(stdout);
  if (verdict !== "PASS" || tests.passed_count !== TESTS) throw new Error(`The fix was not proven: ${stdout}`);
  return seconds;
}

async function freePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address();
  await once(server.close(), "close");
  return String(port);
}

/** The same programs that the proof used: those that it downloaded, or else the user's. */
function programOf(stem, name) {
  const folder = readdirSync(environments).find((each) => each.startsWith(`${stem}_`));
  return folder ? join(environments, folder, "bin", name) : name;
}

/** As quick as the proof's: neither waits for the disk. */
async function startServers(started) {
  const [data, dbPort, cachePort] = [join(scratch, "data"), await freePort(), await freePort()];
  // PostgreSQL does not run as root.
  const user = process.getuid() === 0 ? { uid: NOBODY, gid: NOBODY } : {};
  execFileSync("chmod", ["a+rX", home, environments]);
  chmodSync(scratch, 0o777);
  const options = { ...user, cwd: "/", stdio: "ignore" };
  execFileSync(programOf("postgresql", "initdb"), ["-D", data, "-U", "shop", "-A", "trust", "-N"], options);
  started.push(
    spawn(programOf("postgresql", "postgres"), ["-D", data, "-p", dbPort, "-k", data, "-F"], options),
    spawn(
      programOf("redis-server", "redis-server"),
      ["--port", cachePort, "--bind", "127.0.0.1", "--save", ""],
      options,
    ),
  );
  await sleep(2000);
  return { DB_PORT: dbPort, CACHE_URL: `redis://127.0.0.1:${cachePort}` };
}

function bare(addresses) {
  const python = readdirSync(environments).flatMap((name) =>
    /^[0-9a-f]{64}$/.test(name) ? join(environments, name, "src/.venv/bin/python") : [],
  );
  const env = { ...process.env, ...addresses, PYTHONDONTWRITEBYTECODE: "1" };
  const { status, stdout, seconds } = timed([python[0], "-m", "pytest", "-qp", "no:cacheprovider"], { cwd, env });
  if (status !== 0) throw new Error(`The bare suite failed: ${stdout.slice(-1000)}`);
  return seconds;
}

const servers = [];
try {
  for (const [path, text] of Object.entries(FILES)) {
    mkdirSync(dirname(join(cwd, path)), { recursive: true });
    writeFileSync(join(cwd, path), text);
  }
  const commit = "git init -q && git add -A && git -c user.name=Bench -c user.email=bench@localhost commit -qm Base";
  execFileSync("sh", ["-c", commit], { cwd });
  writeFileSync(join(cwd, "ledger/money.py"), FIX);
  console.log(`first proof, with downloads: ${verify().toFixed(1)} s`);
  const addresses = await startServers(servers);
  const rounds = Array.from({ length: ROUNDS }, () => [bare(addresses), verify()]);
  const [plain, warm] = [0, 1].map((column) => median(rounds.map((round) => round[column])));
  console.log(`bare suite of ${TESTS} tests: ${plain.toFixed(2)} s`);
  console.log(`warm proof: ${warm.toFixed(2)} s, ${(warm / plain).toFixed(2)}×`);
  console.log(`each round: ${rounds.map(([a, b]) => (b / a).toFixed(2)).join(", ")}`);
} finally {
  await Promise.all(servers.map((server) => server.kill("SIGINT") && once(server, "exit")));
  rmSync(scratch, { recursive: true, force: true });
}
