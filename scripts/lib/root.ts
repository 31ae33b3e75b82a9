import { resolve } from "node:path";

export const ROOT: string = resolve(import.meta.dir, "../..");
export const JACKIN: string = `${ROOT}/dist/jackin`;
export const CAPSULE: string = `${ROOT}/dist/jackin-capsule`;
