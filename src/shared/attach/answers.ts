/** How long after a query its answer is waited for, lest it be typed into the shell. */
export const ANSWER_WAIT_MS = 250;

/** What this process has learnt of its terminal, so that a later screen need not wait to learn it again. */
export const knownTerminal: { silent: boolean } = { silent: false };
