// Auditing a file in the tab. Only years of fixings are fetched: no row is sent anywhere.

import { type Audit, type AuditRow, audit } from "../audit.ts";
import type { Session } from "../connection.ts";
import { byId, type Child, download, fill, filledIn, h, onFile } from "../dom.ts";
import { capitalised, count, words } from "../format.ts";
import {
  badge,
  errorNotice,
  hint,
  latestOnly,
  notice,
  showProgress,
  type Tone,
} from "../widgets.ts";
import { sampleLedger } from "./examples.ts";
import { TONES, VERDICTS } from "./verdicts.ts";

const result = byId("ledger-result");
const optionsForm = byId<HTMLFormElement>("ledger-options");
const downloadButton = byId("download-audit");
const nextJob = latestOnly();
let session: Session | undefined;
let latest: File | undefined;
let sheet: File | undefined;

function tally({ summary }: Audit): HTMLElement {
  const box = (name: string, rows: number, tone: Tone) =>
    h(
      "div",
      { "data-tone": rows > 0 ? tone : "plain" },
      h("dt", {}, name),
      h("dd", {}, count(rows)),
    );
  return h(
    "dl",
    { class: "tally" },
    ...VERDICTS.map((verdict) => box(capitalised(verdict), summary[verdict], TONES[verdict])),
    box("Errors", summary.errors, "bad"),
  );
}

function tableRow(row: AuditRow): HTMLElement {
  const cells =
    "error" in row
      ? [badge("bad", "error"), row.error.kind, row.error.message]
      : [badge(TONES[row.verdict], row.verdict), words(row.finding), row.explanation];
  return h(
    "tr",
    {},
    h("th", { scope: "row" }, String(row.row)),
    ...cells.map((cell) => h("td", {}, cell)),
  );
}

function report(name: string, done: Audit): Child[] {
  const { summary, doubtful } = done;
  const others = summary.rows - summary.confirmed;
  const some = doubtful.length < others ? `The first ${doubtful.length} of ` : "";
  const label = `${some}${count(others, "row")} to look at`;
  const titles = ["Row", "Verdict", "Finding", "Explanation"];
  const table = h(
    "table",
    { class: "table" },
    h("thead", {}, h("tr", {}, ...titles.map((title) => h("th", { scope: "col" }, title)))),
    h("tbody", {}, ...doubtful.map(tableRow)),
  );
  return [
    hint(
      h("strong", {}, name),
      `: ${count(summary.rows, "row")}. ${others > 0 ? label : "Every one is the ECB’s figure"}.`,
    ),
    tally(done),
    ...done.warnings.map((warning) => notice("warn", "How the file was read", warning)),
    others > 0 &&
      h("div", { class: "scroller", tabindex: 0, role: "group", "aria-label": label }, table),
  ];
}

async function check(file: File): Promise<void> {
  if (!session) return;
  latest = file;
  const job = nextJob();
  const progress = showProgress(byId("ledger-progress"), `Reading ${file.name}`, () => {
    nextJob();
    fill(result, hint(`Cancelled the audit of ${file.name}.`));
    byId("ledger").focus();
  });
  fill(result);
  downloadButton.hidden = true;
  try {
    const done = await audit(session.verifier, file, filledIn(optionsForm), job, progress.update);
    sheet = new File([done.sheet], `${file.name.replace(/\.\w+$/, "")}-audited.csv`);
    fill(result, ...report(file.name, done));
    downloadButton.hidden = false;
  } catch (error) {
    if (!job.aborted) fill(result, errorNotice(`Could not audit ${file.name}`, error));
  } finally {
    progress.remove();
  }
}

/** The whole view takes a drop: a near miss would otherwise open the file in place of the page. */
function acceptDrops(view: HTMLElement, zone: HTMLElement): void {
  view.addEventListener("dragover", (event) => {
    if (!event.dataTransfer?.types.includes("Files")) return;
    event.preventDefault();
    zone.classList.add("over");
  });
  view.addEventListener("dragleave", () => zone.classList.remove("over"));
  view.addEventListener("drop", (event) => {
    const file = event.dataTransfer?.files[0];
    zone.classList.remove("over");
    if (!file) return;
    event.preventDefault();
    zone.scrollIntoView({ block: "nearest" });
    check(file);
  });
}

export function startLedger(): (session: Session) => void {
  onFile(byId<HTMLInputElement>("ledger"), check);
  optionsForm.addEventListener("change", () => latest && check(latest));
  acceptDrops(byId("verify-view"), byId("drop"));
  byId("sample-ledger").addEventListener("click", () => check(sampleLedger()));
  downloadButton.addEventListener("click", () => sheet && download(sheet.name, sheet));
  return (current) => {
    session = current;
  };
}
