// Installing as of an earlier date, which only uv can.

/** From here on, setuptools makes the editable installs that uv asks for. It still has `pkg_resources`. */
const BUILD_TOOLS_SINCE = "2022-12-01T00:00:00Z";
const BUILD_TOOLS = ["setuptools", "wheel", "pip", "flit-core", "poetry-core"];
/** pytest 3.6 to 5.3 need it, and its earlier releases were deleted from PyPI in 2022. */
const UPLOADED_AGAIN = ["atomicwrites"];
/** Before this, pytest lacks hooks that the runner uses, and nothing has wheels for Python 3.7, uv's oldest. */
const EARLIEST = "2018-08-01T00:00:00Z";

/** For `uv venv`, `uv pip install` and `uv sync`. */
export function dateFlags(asOf: string | undefined): string[] {
  if (!asOf) return [];
  const later = asOf < BUILD_TOOLS_SINCE ? [...BUILD_TOOLS, ...UPLOADED_AGAIN] : [];
  return [
    `--exclude-newer=${asOf < EARLIEST ? EARLIEST : asOf}`,
    ...later.map((name) => `--exclude-newer-package=${name}=${BUILD_TOOLS_SINCE}`),
  ];
}
