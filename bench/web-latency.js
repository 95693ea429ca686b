// web-latency.js URL TOKEN: times each read route at its largest page, on bench/web's database.
// Requests name different things, or differ in a spare zero, so that none comes from the cache.

import assert from "node:assert/strict";
import { Agent, get } from "node:http";

const REQUESTS = 200;
const [url, token] = process.argv.slice(2);
const options = {
  agent: new Agent({ keepAlive: true }),
  headers: { Authorization: `Bearer ${token}` },
};

function time(path) {
  const start = performance.now();
  return new Promise((resolve) =>
    get(`${url}/api/v1/${path}`, options, (response) => {
      assert.equal(response.statusCode, 200, path);
      let bytes = 0;
      response.on("data", (part) => (bytes += part.length));
      response.on("end", () => resolve({ bytes, milliseconds: performance.now() - start }));
    }),
  );
}

const { jobs } = await (
  await fetch(`${url}/api/v1/jobs?kind=bisect&limit=${REQUESTS}`, { headers: options.headers })
).json();
const bisection = (i) => jobs[i].id;
const zeros = (i) => "0".repeat(i);
const routes = [
  () => "health",
  () => "openapi.json",
  () => "projects",
  () => "projects/1/commit?revision=HEAD",
  () => "branches",
  () => "branches/2",
  (i) => `branches/1/commits?limit=500&to=${10000 - 40 * i}`,
  (i) => `series?branch=2&followed=1&limit=${zeros(i)}500`,
  (i) => `series/${1 + i}`,
  (i) => `series/${1 + (i % 100)}/points?limit=1000&to=${10000 - 40 * i}`,
  () => "changes?limit=500",
  () => "regressions?limit=200",
  (i) => `regressions/${1 + i}`,
  () => "jobs?limit=200&kind=bisect",
  () => "jobs?state=queued,running",
  (i) => `jobs/${bisection(i)}`,
  (i) => `jobs/${bisection(i)}/report`,
  (i) => `jobs/${bisection(i)}/pairs?limit=100&cursor=${i}`,
  (i) => `jobs/${bisection(i)}/builds`,
  (i) => `jobs/${bisection(i)}/diff`,
];

let floor;
for (const route of routes) {
  const answers = [];
  for (let i = 0; i < REQUESTS; i++) answers.push(await time(route(i)));
  const times = answers.map(({ milliseconds }) => milliseconds).sort((a, b) => a - b);
  const [median, slow] = [0.5, 0.99].map((part) => times[Math.ceil(part * REQUESTS) - 1]);
  floor ??= median;
  const size = `${Math.round(answers[0].bytes / 1000)} KB`.padStart(7);
  console.log(
    `${route(0).padEnd(42)} ${size}  median ${median.toFixed(1)} ms (${(median / floor).toFixed(0)}x health), p99 ${slow.toFixed(1)} ms`,
  );
}
options.agent.destroy();
