// web-drawing.js URL TOKEN: times each view of bench/web's database in Chromium, from the start of
// a page load to the frame that shows it.

import { chromium } from "playwright-core";
import { launchOptions } from "../tests/web/chromium.js";

const LOADS = 5;
const [url, token] = process.argv.slice(2);
const headers = { Authorization: `Bearer ${token}` };
const { regressions } = await (await fetch(`${url}/api/v1/regressions`, { headers })).json();
const VIEWS = [
  ["the compare form", "/compare", "form"],
  ["the longest chart", "/series/1", "canvas"],
  ["the widest overview", "/?project=2", ".tile"],
  ["the regressions", "/regressions", ".entries"],
  ["the jobs", "/jobs", ".entries"],
  ["a regression", `/regressions/${regressions[0].id}`, ".sentence"],
  ["the longest bisection", `/jobs/${regressions[0].job}`, ".sentence"],
  ["the same, with all its pairs", `/jobs/${regressions[0].job}`, ".probes"],
];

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
