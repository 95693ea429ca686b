// Keeps a browser, and runs one of checks.js for each request: GET /?name=&url=&token=. Loading
// Playwright costs more than most checks do. Prints its own address.

import { createServer } from "node:http";
import { chromium } from "playwright-core";
import { runCheck } from "./checks.js";
import { launchOptions } from "./chromium.js";

const browser = await chromium.launch({ ...launchOptions, handleSIGTERM: false });
process.on("SIGTERM", () => browser.close().then(() => process.exit(0)));

const server = createServer((request, response) =>
  runCheck(browser, Object.fromEntries(new URLSearchParams(request.url.slice(1)))).then(
    () => response.end(),
    (error) => response.writeHead(500).end(error.stack),
  ),
).listen(0, "127.0.0.1", () => console.log(`http://127.0.0.1:${server.address().port}`));
