import fc from "fast-check";
import { expect, test } from "vitest";
import { configDocument } from "../../src/core/config.js";
import { detectServices } from "../../src/environments/services/detect.js";
import { merged, serviceAt } from "../../src/environments/services/service.js";
import { filesOf } from "../support/files.js";

const manager = { isManifest: (path) => /requirements\.txt|pom\.xml|package\.json/.test(path) };
const CLIENTS = { "requirements.txt": "psycopg\nredis\nmysqlclient\n" };

/** One line for each server, and then the variables. */
async function detected(texts, config = {}) {
  const request = { files: filesOf(texts), folder: "", config: configDocument.schema.parse(config), manager };
  const { services, variables } = await detectServices(request);
  return [
    ...services.map(({ kind, version, port, hosts, logins, databases, extensions }) =>
      [
        kind,
        version,
        `${hosts}:${port}`,
        ...logins.map(({ user, password }) => `${user}/${password}`),
        ...databases,
        ...extensions,
      ]
        .filter(Boolean)
        .join(" "),
    ),
    ...variables.map(({ name, value }) => `${name}=${value}`),
  ];
}

const django = (settings, more = {}) => ({
  "manage.py": 'os.environ.setdefault("DJANGO_SETTINGS_MODULE", "shop.settings")\n',
  "shop/settings.py": settings,
  ...more,
});

const MATRIX = `env: { PYTEST_ADDOPTS: -x }
jobs:
  deploy:
    services: { db: { image: "postgres:12" } }
    steps: [{ run: ./deploy }]
  mysql:
    services: { db: { image: "mysql:8" } }
    steps: [{ run: pytest }]
  postgres:
    strategy: { matrix: { pg: [15, 16] } }
    services:
      db:
        image: postgres:\${{ matrix.pg }}-alpine
        env: { POSTGRES_PASSWORD: pw }
        ports: [5432]
    steps:
      - run: psql -c 'create database other;'
      - run: pytest
        env:
          DB_PORT: \${{ job.services.db.ports[5432] }}
          DB_TOKEN: \${{ secrets.TOKEN }}
          SEARCH_DB_URL: http://search:9200
`;

const CASES = [
  [
    "a workflow's matrix",
    { ".github/workflows/ci.yml": MATRIX, "compose.yaml": "services: { db: { image: mariadb } }" },
    ["postgresql 15 db:5432 postgres/pw postgres other", "DB_PORT=5432"],
  ],
  [
    "a job in a container",
    {
      ".github/workflows/ci.yml":
        "jobs:\n  a:\n    container: python\n    services: { kv: { image: redis, ports: ['7000:6379'] } }\n    steps: [{ run: tox }]\n",
    },
    ["redis kv:6379"],
  ],
  [
    "Compose's variables, and the example of its .env",
    {
      "docker-compose.yml": `services:
  db:
    image: docker.io/pgvector/pgvector:pg16
    env_file: .env
    environment: ["POSTGRES_DB=\${NAME:-shop}"]
    ports: [{ target: 5432, published: "\${PORT}" }]
`,
      ".env.example": "POSTGRES_USER=me\nPORT=5440\n",
    },
    ["postgresql 16 db:5440 me/ shop pgvector"],
  ],
  [
    "the Compose file for tests",
    {
      "docker-compose.prod.yml": "services: { a: { image: redis } }",
      "docker-compose.yml": "services: { b: { image: redis } }",
      "docker-compose.test.yml":
        "services:\n  c:\n    image: mariadb:11\n    environment: { MARIADB_ROOT_PASSWORD: 123 }\n",
    },
    ["mariadb 11 c:3306 root/123"],
  ],
  [
    "Django's settings, with defaults and required variables",
    django(`# "redis://localhost:1111"
DATABASES = {
    "default": {
        "OPTIONS": {"sslmode": "prefer"},
        "ENGINE": "django.db.backends.postgresql",
        "NAME": os.environ["DB_NAME"],
        "USER": os.getenv("DB_USER", "shop"),
        "HOST": env("DB_HOST", default="db"),
        "PORT": env.int("DB_PORT", 5433),
    }
}
CACHES = {"default": {"LOCATION": "redis://:pw@127.0.0.1:6380/1"}}
`),
    ["postgresql db:5433 shop/ app", "redis :6380 /pw", "DB_NAME=app"],
  ],
  [
    "Django's required URL",
    django('DATABASES = {"default": env.db()}\n'),
    ["postgresql :5432 app/app app", "DATABASE_URL=postgres://app:app@127.0.0.1:5432/app"],
  ],
  [
    "test settings that replace the database",
    django('DATABASES = {"default": {"ENGINE": "django.db.backends.mysql"}}\n', {
      "pytest.ini": "[pytest]\nDJANGO_SETTINGS_MODULE = shop.test\n",
      "shop/test.py": 'from .settings import *\nDATABASES = {"default": {"ENGINE": "django.db.backends.sqlite3"}}\n',
    }),
    [],
  ],
  ["another machine's address", django('URL = "postgres://me:pw@db.example.com/shop"\n'), []],
  [
    "Spring's settings",
    {
      "src/test/resources/application.yml": `spring:
  datasource:
    url: jdbc:mysql://\${DB_HOST:localhost}:3307/shop?useSSL=false
    username: me
    password: pw
  data:
    redis:
      host: localhost
`,
    },
    ["mysql :3307 me/pw shop", "redis :6379"],
  ],
  [
    "Prisma's schema",
    { "prisma/schema.prisma": 'datasource db {\n  provider = "postgresql"\n  url = env("DB_URL")\n}\n' },
    ["postgresql :5432 app/app app", "DB_URL=postgresql://app:app@127.0.0.1/app"],
  ],
];

test.each(CASES)("%s", async (_name, texts, expected) => {
  expect(await detected({ ...CLIENTS, ...texts })).toEqual(expected);
  const fromWindows = Object.entries(texts).map(([path, text]) => [path, `\uFEFF${text.replaceAll("\n", "\r\n")}`]);
  expect(await detected({ ...CLIENTS, ...Object.fromEntries(fromWindows) })).toEqual(expected);
  // A server for which the project has no client is not for its tests.
  expect(await detected({ "requirements.txt": "flask\n", ...texts })).toEqual([]);
  expect(await detected({ ...CLIENTS, ...texts }, { services: ["redis"] })).toEqual(["redis :6379"]);
});

test("a file that is cut off anywhere is no error", async () => {
  const cut = fc.asyncProperty(fc.constantFrom(...CASES), fc.nat(600), async ([, texts], length) => {
    const short = Object.entries(texts).map(([path, text]) => [path, text.slice(0, length)]);
    expect(await detected({ ...CLIENTS, ...Object.fromEntries(short) })).toBeInstanceOf(Array);
  });
  await fc.assert(cut, { seed: 1, numRuns: 300 });
});

test("every port that is named gets exactly one server", () => {
  const fact = fc.tuple(
    fc.constantFrom("postgresql", "mysql", "mariadb", "redis"),
    fc.integer({ min: 5000, max: 5004 }),
  );
  const property = fc.property(fc.array(fact), (facts) => {
    const services = merged(facts.flatMap(([kind, port]) => serviceAt(kind, { port }, "")));
    expect(services.map(({ port }) => port)).toEqual([...new Set(facts.map(([, port]) => port))]);
  });
  fc.assert(property, { seed: 1 });
});
