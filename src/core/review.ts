// The words that the API and the review page share.

/** What a person can do to a run. */
export const ACTIONS = ["approve", "reject", "request-changes", "pause", "resume", "cancel", "apply", "undo"] as const;

export type Action = (typeof ACTIONS)[number];

/** What a patch did to a test, in the order in which a reviewer wants to see it. */
export const CHANGES = ["broken", "rewritten", "fixed", "flaky", "pre_existing", "changed", "none"] as const;

/** Where a patch is in its checkout now. `unknown` is for a checkout or a base that is not on this machine. */
export const PRESENCES = ["committed", "uncommitted", "absent", "unknown"] as const;

export type Presence = (typeof PRESENCES)[number];
