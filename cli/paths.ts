import { join } from "node:path";

/** The checkout, or the installed package: `cli/` and its bundle in `dist/` are both one level down. */
export const ROOT = join(import.meta.dirname, "..");
export const WRANGLER_CONFIG = join(ROOT, "wrangler.toml");
