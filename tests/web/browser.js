// Keeps a browser for the checks until it is told to end, and prints its address.

import { chromium } from "playwright-core";
import { launchOptions } from "./chromium.js";

const server = await chromium.launchServer({
  ...launchOptions,
  host: "127.0.0.1",
  handleSIGTERM: false,
});
process.on("SIGTERM", () => server.close().then(() => process.exit(0)));
console.log(server.wsEndpoint());
