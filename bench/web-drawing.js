// web-drawing.js URL TOKEN: times the two largest views of bench/web's database in Chromium, from
// the start of a page load to the frame that shows them, beside a view that is nearly empty.

import { chromium } from "playwright-core";
import { launchOptions } from "../tests/web/chromium.js";

const LOADS = 7;
const VIEWS = [
  ["the compare form", "/compare", "form"],
  ["a chart of 10,000 commits", "/series/1", "canvas"],
  ["an overview of 500 benchmarks", "/?project=2", ".tile:nth-child(500)"],
];

const [url, token] = process.argv.slice(2);
const browser = await chromium.launch(launchOptions);
for (const [name, path, selector] of VIEWS) {
  const context = await browser.newContext({ baseURL: url });
  await context.request.get(`/sign-in?token=${token}`);
  const page = await context.newPage();
  await page.addInitScript((wanted) => {
    window.drawn = new Promise((resolve) => {
      const look = () =>
        document.querySelector(wanted)
          ? setTimeout(() => resolve(performance.now()))
          : requestAnimationFrame(look);
      requestAnimationFrame(look);
    });
  }, selector);
  const times = [];
  for (let load = 0; load < LOADS; load++) {
    await page.goto(path, { waitUntil: "commit" });
    times.push(Math.round(await page.evaluate(() => window.drawn)));
  }
  const [first, ...later] = times;
  later.sort((a, b) => a - b);
  console.log(
    `${name}: ${first} ms on the first visit, then a median of ${later[later.length >> 1]} ms, and ${later.at(-1)} ms at worst`,
  );
  await context.close();
}
await browser.close();
