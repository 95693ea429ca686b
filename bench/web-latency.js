// web-latency.js URL TOKEN PID: times each route at its largest page, and with the dashboard's
// filters, on bench/web's database. Requests name different things, or differ in a spare zero, so
// that none comes from the cache. The daemon's CPU time holds also on a busy machine.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { Agent, request } from "node:http";

const REQUESTS = Number(process.env.REQUESTS ?? 200);
const TICK_MILLISECONDS = 10;
const [url, token, pid] = process.argv.slice(2);
const headers = { Authorization: `Bearer ${token}` };
const agent = new Agent({ keepAlive: true });

function time(path, method, data) {
  const start = performance.now();
  return new Promise((resolve) =>
    request(`${url}/api/v1/${path}`, { agent, headers, method }, (response) => {
      assert(response.statusCode < 300, `${path}: ${response.statusCode}`);
      let bytes = 0;
      response.on("data", (part) => (bytes += part.length));
      response.on("end", () => resolve({ bytes, milliseconds: performance.now() - start }));
    }).end(JSON.stringify(data)),
  );
}

function cpuMilliseconds() {
  const [user, system] = readFileSync(`/proc/${pid}/stat`, "utf8").split(" ").slice(13);
  return (Number(user) + Number(system)) * TICK_MILLISECONDS;
}

const get = async (path) => (await fetch(`${url}/api/v1/${path}`, { headers })).json();
const { regressions } = await get("regressions?limit=200");
const { position: tip } = await get("series/1");
const regression = (i) => regressions[i % regressions.length];
const bisection = (i) => regression(i).job;
const { newer: built } = await get(`jobs/${bisection(0)}`);
const upTo = (i) => tip - Math.floor((0.8 * tip * i) / REQUESTS);
const zeros = (i) => "0".repeat(i);
const results = (i) => [{ name: "imported", unit: "s", value: 1 + i }];
const comparison = { project: 1, kind: "compare", older: "HEAD", newer: "HEAD" };

/** A path, and for a write its method and body. */
const routes = [
  [() => "health"],
  [() => "session"],
  [() => "cluster"],
  [() => "openapi.json"],
  [() => "projects"],
  [() => "projects/1/commit?revision=HEAD"],
  [() => "branches?limit=500"],
  [() => "branches/2"],
  [(i) => `branches/1/commits?limit=500&to=${upTo(i)}`],
  [() => "branches/1/commits?limit=500&unbuildable=1"],
  [(i) => `series?branch=2&followed=1&limit=${zeros(i)}500`],
  [(i) => `series?branch=1&benchmark=long-001&limit=${zeros(i)}500`],
  [(i) => `series?search=nothing&limit=${zeros(i)}500`],
  [(i) => `series/${zeros(i % 14)}${1 + (i % 20)}`],
  [(i) => `series/${1 + (i % 10)}/points?limit=1000&to=${upTo(i)}`],
  [() => "changes?limit=500"],
  [() => "changes?limit=500&branch=1"],
  [() => "changes?limit=500&branch=2"],
  [() => "changes?series=1"],
  [() => "changes?kind=layout"],
  [() => "regressions?limit=200"],
  [() => "regressions?state=open"],
  [() => "regressions?branch=2"],
  [(i) => `regressions/${regression(i).id}`],
  [() => "jobs?limit=200&kind=bisect"],
  [() => "jobs?state=queued,running"],
  [() => "jobs?project=2&state=done,failed&limit=5"],
  [() => "jobs?kind=explain"],
  [(i) => `jobs/${bisection(i)}`],
  [(i) => `jobs/${bisection(i)}/report`],
  [(i) => `jobs/${bisection(0)}/pairs?cursor=${i % 10}`],
  [(i) => `jobs/${bisection(i)}/builds`],
  [() => `jobs/${bisection(0)}/log?commit=${built}`],
  [(i) => `jobs/${bisection(i)}/diff`],
  [(i) => `regressions/${regression(i).id}`, "PATCH", (i) => ({ note: `Note ${i}` })],
  [() => "projects/1/imports?revision=HEAD", "POST", results],
  [() => "jobs", "POST", () => comparison],
];

for (const [path, method = "GET", data = () => undefined] of routes) {
  const answers = [];
  const before = cpuMilliseconds();
  for (let i = 0; i < REQUESTS; i++) answers.push(await time(path(i), method, data(i)));
  const cpu = (cpuMilliseconds() - before) / REQUESTS;
  const times = answers.map(({ milliseconds }) => milliseconds).sort((a, b) => a - b);
  const [median, slow] = [0.5, 0.99].map((part) => times[Math.ceil(part * REQUESTS) - 1]);
  const name = `${method} ${path(0)}`.slice(0, 50).padEnd(50);
  const size = `${Math.round(answers[0].bytes / 1000)} KB`.padStart(7);
  console.log(
    `${name} ${size}  CPU ${cpu.toFixed(1)} ms, median ${median.toFixed(1)} ms, p99 ${slow.toFixed(1)} ms`,
  );
}
agent.destroy();
