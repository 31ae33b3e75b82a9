// The memory that the main thread and the reader share: a table of slots, then one ring of output for each.
// All of the reader's state is here, so a new reader carries on where a dead one stopped.

/** Above the session limit, since a closed pane keeps its slot until it is drained. */
export const SLOTS = 80;
export const RING_BYTES = 256 * 1024;

/** A slot's fields, as indexes from `slot * FIELDS`. */
export const STATE = 0;
export const FD = 1;
/** Bytes put in and taken out. Both wrap around as 32-bit integers. */
export const HEAD = 2;
export const TAIL = 3;
/** 1 while the main thread wants a message about new output. */
export const WANTS_OUTPUT = 4;
/** 1 while the main thread wants a message when it can write again. */
export const WANTS_ROOM = 5;
/** 1 while the reader waits for room in the ring. */
export const STALLED = 6;
/** How much more a draining slot may read. */
export const ALLOWANCE = 7;
export const FIELDS = 16;

export const FREE = 0;
export const OPEN = 1;
/** The program has exited: read what it left, then let go. */
export const DRAINING = 2;
/** The reader has let go of the descriptor, so it can be closed. */
export const ENDED = 3;

export const TABLE_BYTES = SLOTS * FIELDS * 4;
export const MEMORY_BYTES = TABLE_BYTES + SLOTS * RING_BYTES;

export interface ReaderStart {
  memory: SharedArrayBuffer;
  /** An eventfd that interrupts the reader's poll. */
  wakeFd: number;
}
