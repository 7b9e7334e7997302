/** Shorter values, such as a local server's "none", also occur in honest text. */
const MIN_LENGTH = 12;

/** Hides the user's own credentials, which `redact` knows only if they have a well-known shape. */
export function withoutCredentials(text: string, credentials: readonly string[]): string {
  return credentials
    .filter(({ length }) => length >= MIN_LENGTH)
    .reduce((rest, credential) => rest.replaceAll(credential, "[redacted credential]"), text);
}
