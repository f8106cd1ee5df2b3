import { type Child, h } from "../dom.ts";
import type { Tone } from "../widgets.ts";

export const VERDICTS = ["confirmed", "close", "refuted", "unverifiable"] as const;
export type Verdict = (typeof VERDICTS)[number];

export const TONES: Record<Verdict, Tone> = {
  confirmed: "good",
  close: "warn",
  refuted: "bad",
  unverifiable: "plain",
};

/** The large word at the top of a result. */
export function banner(tone: Tone, title: string, ...beside: Child[]): HTMLElement {
  return h("div", { class: "verdict", "data-tone": tone }, h("h3", {}, title), ...beside);
}
