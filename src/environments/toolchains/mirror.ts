// Where the user gets conda-forge from, by conda's own settings.
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { dig, readYaml, stringsOf } from "../manifests.js";
import { homeOf } from "./installed.js";

const CHANNEL = "conda-forge";
const USUAL_HOST = "https://conda.anaconda.org";
const HOME_FILES = [".mambarc", ".condarc", ".conda/.condarc", ".conda/condarc", ".config/conda/.condarc"];
const SYSTEM_FILES = ["/etc/conda/.condarc", "/etc/conda/condarc"];

const below = (host: string) => `${host.replace(/\/+$/, "")}/${CHANNEL}`;

export function mirrorIn(settings: unknown): string | undefined {
  const urls = [
    ...stringsOf(dig(settings, "mirrored_channels", CHANNEL)),
    ...stringsOf(dig(settings, "channels")).filter((url) => /\/conda-forge\/?$/.test(url)),
    ...stringsOf(dig(settings, "custom_channels", CHANNEL)).map(below),
    ...stringsOf(dig(settings, "channel_alias")).map(below),
  ];
  return urls.find((url) => URL.canParse(url))?.replace(/\/+$/, "");
}

export async function channelUrl(env: NodeJS.ProcessEnv): Promise<string> {
  const alias = env.MAMBA_CHANNEL_ALIAS || env.CONDA_CHANNEL_ALIAS;
  if (alias) return below(alias);
  const files = [env.MAMBARC, env.CONDARC, ...HOME_FILES.map((name) => join(homeOf({ env }), name)), ...SYSTEM_FILES];
  for (const file of files) {
    const mirror = file && mirrorIn(readYaml(await readFile(file, "utf8").catch(() => "")));
    if (mirror) return mirror;
  }
  return below(USUAL_HOST);
}
