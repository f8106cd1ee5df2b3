// The results in words and figures: the headline, the table, and what went wrong.

import { type Child, h } from "../dom.ts";
import { count, duration, durationRange, excerpt, percent, ratio, words } from "../format.ts";
import { badge, hint, notice } from "../widgets.ts";
import { edgeOf, type Standing } from "./standings.ts";
import { nameOf } from "./targets.ts";

const DASH = "–";

interface Column {
  title: string;
  kind?: string;
  cell(standing: Standing, edge: Standing | undefined): Child[];
}

function time(ms: number | null | undefined): string {
  return typeof ms === "number" ? duration(ms) : DASH;
}

function small(text: string | false | null | undefined): Child {
  return text && h("small", {}, text);
}

function counted(tally: [string, number][]): string {
  return tally.map(([name, times]) => `${words(name)}\u00a0×${count(times)}`).join(", ");
}

function rightCell({ quality, success_rate, mistakes }: Standing): Child[] {
  if (success_rate === null || (quality === "silent" && !success_rate)) return [DASH];
  if (quality === "unverifiable") return [badge("warn", "unverifiable")];
  const share = badge(quality === "wrong" ? "bad" : "good", percent(success_rate));
  const caught = quality === "wrong" ? "" : "caught ";
  return [share, small(mistakes.length > 0 && caught + counted(mistakes))];
}

const COLUMNS: Column[] = [
  {
    title: "Median",
    kind: "median",
    cell: ({ median, relayed_ms }) => [
      time(median),
      small(typeof relayed_ms?.median === "number" && `${time(relayed_ms.median)} Worker to peer`),
    ],
  },
  {
    title: "95% interval",
    kind: "interval",
    cell: ({ latency_ms }) => [
      latency_ms?.median_interval ? durationRange(latency_ms.median_interval) : DASH,
    ],
  },
  { title: "p95", cell: ({ latency_ms }) => [time(latency_ms?.p95)] },
  {
    title: "vs edge",
    cell: ({ median }, edge) => [median && edge?.median ? ratio(median / edge.median) : DASH],
  },
  {
    title: "First call",
    cell: ({ first_ms, card_ms }) => [
      time(first_ms),
      small(card_ms !== null && `+ ${time(card_ms)} card`),
    ],
  },
  {
    title: "Answered",
    cell: ({ answer_rate, failures }) => [
      answer_rate === null ? DASH : percent(answer_rate),
      small(counted(Object.entries(failures))),
    ],
  },
  { title: "Right", kind: "right", cell: rightCell },
];

function row(standing: Standing, index: number, edge: Standing | undefined): HTMLElement {
  const { name, quality, median, relayed } = standing;
  const rank = quality === "right" && median !== null ? String(index + 1) : DASH;
  return h(
    "tr",
    {},
    h("td", { class: "rank" }, rank),
    h(
      "th",
      { scope: "row" },
      h("span", {}, name),
      relayed && badge("plain", "relayed"),
      quality === "wrong" && badge("bad", "wrong"),
    ),
    ...COLUMNS.map(({ title, kind = "", cell }) =>
      h("td", { class: `number ${kind}`, "data-label": title }, ...cell(standing, edge)),
    ),
  );
}

export function rankingTable(standings: Standing[]): HTMLElement {
  const edge = edgeOf(standings);
  const head = h(
    "tr",
    {},
    h("th", { scope: "col", class: "rank" }, "#"),
    h("th", { scope: "col" }, "Target"),
    ...COLUMNS.map(({ title }) => h("th", { scope: "col", class: "number" }, title)),
  );
  const rows = standings.map((standing, index) => row(standing, index, edge));
  const thin = standings.some(({ latency_ms }) => latency_ms && latency_ms.p95 === null);
  return h(
    "div",
    { class: "stack" },
    h(
      "table",
      { class: "table ranking", "aria-labelledby": "results-title" },
      h("thead", {}, head),
      h("tbody", {}, ...rows),
    ),
    thin && hint("A median needs 2 warm calls that did not fail, its interval 6, and p95 20."),
  );
}

/** The result in a sentence or two. */
export function headline(standings: Standing[]): Child[] {
  const edge = edgeOf(standings);
  const inGroup = (group: "peer" | "url" | "tab") => (standing: Standing) =>
    standing.name.startsWith(nameOf({ group, label: "" }));
  const right = standings.filter(({ quality, median }) => quality === "right" && median);
  const agent = right.find((standing) => inGroup("peer")(standing) || inGroup("url")(standing));
  const tab = right.find(inGroup("tab"));
  const having = (quality: string) => standings.filter((each) => each.quality === quality).length;

  const places = [
    { standing: tab, place: "in this tab" },
    { standing: edge?.quality === "right" ? edge : undefined, place: "from the edge" },
    { standing: agent, place: "from the fastest right agent" },
  ].filter(({ standing }) => standing);
  const times = places.flatMap(({ standing, place }, index) => [
    index === 0 ? "A right answer took " : index < places.length - 1 ? ", " : " and ",
    h("strong", {}, time(standing?.median)),
    ` ${place}`,
  ]);
  return [
    ...times,
    times.length > 0 && ". ",
    standings.every(({ median }) => median === null) && "Too few calls were timed for a median. ",
    having("wrong") > 0 && `${count(having("wrong"), "target")} gave wrong figures. `,
    having("unverifiable") > 0 && `${count(having("unverifiable"), "target")} cannot be verified. `,
    having("silent") > 0 && `${count(having("silent"), "target")} never answered in full.`,
  ];
}

/** One example of each kind of failure and of a wrong answer, for each target that had any. */
export function problems(standings: Standing[]): Child {
  const notices = standings.flatMap(({ name, trials, quality }) => {
    const examples = new Map<string, string>();
    for (const { failure, peers } of trials) {
      if (failure) examples.set(failure.kind, failure.message);
      for (const { peer, failure } of peers) {
        if (failure) examples.set(failure.kind, `${peer}: ${failure.message}`);
      }
    }
    const failed = [...examples].map(([kind, message]) =>
      notice("warn", `${name}: ${kind} failure`, excerpt(message, 600)),
    );
    const mistaken = trials.find((trial) => trial.outcome === "failed" && trial.reasons?.length);
    if (!mistaken?.reasons?.[0]) return failed;
    const { amount, source_currency, target_currencies } = mistaken.request;
    const asked = `${amount} ${source_currency} in ${target_currencies.join(", ")}`;
    const unsure = quality === "unverifiable";
    const title = `${name}: ${unsure ? "unverifiable" : "wrong"} for ${excerpt(asked, 80)}`;
    return [notice(unsure ? "warn" : "bad", title, excerpt(mistaken.reasons[0], 600)), ...failed];
  });
  return notices.length > 0 && h("div", { class: "problems" }, ...notices);
}
