import { setDefaultTimeout } from "bun:test";

// Tests wait on conditions with their own shorter limits, which explain a failure better than this one does.
setDefaultTimeout(180_000);
