/** Only shapes that name their issuer: guessing from entropy would refuse honest patches that hold hashes. */
const SHAPES: ReadonlyArray<readonly [string, RegExp]> = [
  [
    "private key",
    /-----BEGIN [A-Z ]{0,20}PRIVATE KEY(?: BLOCK)?-----(?:[\s+]|\\n)*(?:[\w-]+: .*\s+){0,3}[A-Za-z0-9+/]{40}[\w+/=\s\\]*/g,
  ],
  ["GitHub token", /\b(?:gh[pousr]_[A-Za-z0-9]{36,255}|github_pat_\w{60,255})/g],
  ["GitLab token", /\bglpat-[\w-]{20,255}/g],
  ["AWS access key", /\b(?:AKIA|ASIA)[A-Z0-9]{16}\b/g],
  ["AWS secret key", /(?<=aws_?secret_?(?:access_?)?key["']?\s{0,3}[:=]\s{0,3}["']?)[A-Za-z0-9/+]{40}\b/gi],
  ["Anthropic key", /\bsk-ant-[\w-]{32,255}/g],
  ["OpenAI key", /\bsk-(?:(?:proj|svcacct|admin)-[\w-]{32,255}|[A-Za-z0-9]{40,255})/g],
  ["Google API key", /\bAIza[\w-]{35}/g],
  ["Slack token", /\bxox[abeprs]-\d{8,}-[\w-]{10,255}/g],
  ["Stripe key", /\b[rs]k_live_[A-Za-z0-9]{20,255}/g],
  ["npm token", /\bnpm_[A-Za-z0-9]{36}\b/g],
  ["PyPI token", /\bpypi-AgEI[\w-]{50,}/g],
  ["Hugging Face token", /\bhf_[A-Za-z0-9]{34}\b/g],
];
const PLACEHOLDER = /EXAMPLE|x{12}|X{12}/;
const URL_PASSWORD = /(?<=\b[a-z][a-z0-9+]{1,20}:\/\/[^\s/:@]{0,100}:)[^\s/@]{1,255}(?=@)/g;

export interface Secret {
  kind: string;
  value: string;
  offset: number;
}

export function findSecrets(text: string): Secret[] {
  return SHAPES.flatMap(([kind, shape]) =>
    [...text.matchAll(shape)]
      .filter(([value]) => !PLACEHOLDER.test(value))
      .map((match) => ({ kind, value: match[0], offset: match.index })),
  );
}

/** Takes out only what would refuse a patch, so text that becomes an honest patch stays as it is. */
export function withoutSecrets(text: string): string {
  return SHAPES.reduce(
    (rest, [kind, shape]) => rest.replace(shape, (value) => (PLACEHOLDER.test(value) ? value : `[redacted ${kind}]`)),
    text,
  );
}

export function redact(text: string): string {
  const hidden = withoutSecrets(text);
  return hidden.includes("@") ? hidden.replace(URL_PASSWORD, "[redacted]") : hidden;
}

export const isRedacted = (text: string) => /\[redacted[ \]]/.test(text);
