// Readers for the values that several commands take.

export function readPort(flag: string, text: string): number {
  if (!/^\d{1,5}$/.test(text) || Number(text) > 65535) {
    throw new Error(`${flag} takes a port from 0 to 65535, not "${text}"`);
  }
  return Number(text);
}

/** Splits at the first `=` only, so that a value may be JSON or a URL with a query. */
export function readVars(pairs: string[] = []): Record<string, string> {
  return Object.fromEntries(
    pairs.map((pair) => {
      const [, name, value] = /^([A-Za-z_]\w*)=(.*)$/s.exec(pair) ?? [];
      // The argument may be a secret that lost its name, so it is not repeated.
      if (name === undefined || value === undefined) throw new Error("--var takes NAME=VALUE");
      return [name, value];
    }),
  );
}
