// How to start the system's Chromium: the one on PATH, or the one that $CHROMIUM names.

import { execFileSync } from "node:child_process";

export const launchOptions = {
  executablePath:
    process.env.CHROMIUM ??
    execFileSync("sh", ["-c", "command -v chromium"], { encoding: "utf8" }).trim(),
  args: ["--disable-gpu", "--disable-quic", "--no-proxy-server"],
};
