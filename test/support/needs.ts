/** On a user's machine, skips a test that lacks a heavy outside program and says why. In CI the test fails. */
export function needs(context, isThere, what) {
  if (isThere) return;
  if (process.env.CI) throw new Error(`CI must provide ${what}.`);
  context.skip(`It needs ${what}.`);
}
