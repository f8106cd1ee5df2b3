// Takes docs/screenshot.png: one click on the demo, from the top of the page to the table's end.
import { join } from "node:path";
import { startDemo } from "../../bench/agents/demo.ts";
import { ROOT } from "../../cli/paths.ts";
import { launchChromium } from "./chromium.ts";

const WIDTH = 1248;

const browser = await launchChromium();
const demo = await startDemo();
try {
  const viewport = { width: WIDTH, height: 900 };
  const page = await browser.newPage({ viewport, deviceScaleFactor: 1.5 });
  await page.goto(demo.url);
  await page.click("#run");
  await page.waitForSelector("#headline:not(:empty)", { timeout: 120_000 });
  await page.mouse.move(0, 0);
  const table = (await page.locator(".ranking").boundingBox())!;
  const clip = { x: 0, y: 0, width: WIDTH, height: table.y + table.height + 12 };
  await page.screenshot({ path: join(ROOT, "docs/screenshot.png"), fullPage: true, clip });
} finally {
  await Promise.all([browser.close(), demo.close()]);
}
