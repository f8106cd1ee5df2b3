import { join } from "node:path";
import { fileURLToPath } from "node:url";

/** The checkout, or the installed package: `cli/` and its bundle in `dist/` are both one level down. */
export const ROOT = join(fileURLToPath(import.meta.url), "../..");
export const WRANGLER_CONFIG = join(ROOT, "wrangler.toml");
