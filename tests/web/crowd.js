// crowd.js URL TOKEN: holds many connections open, slowly or as event streams.

import assert from "node:assert/strict";
import { once } from "node:events";
import { connect } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";

const [url, token] = process.argv.slice(2);
const head = (line) => `${line} HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer ${token}\r\n`;

/** Sends `start`, and then `drip` twice a second until there is an answer. */
async function ask(start, drip = "") {
  const socket = connect(new URL(url).port, "127.0.0.1");
  socket.write(start);
  const timer = setInterval(() => socket.write(drip), 500);
  const [answer] = await once(socket, "data");
  clearInterval(timer);
  socket.on("error", () => {}); // the server may reset it from here on
  return { socket, status: Number(answer.toString().split(" ")[1]) };
}

const slow = Array.from({ length: 25 }, () => [
  ask(""),
  ask("GET /", "a"),
  ask(`${head("GET /api/v1/jobs")}Slow: `, "a"),
  ask(`${head("POST /api/v1/jobs")}Content-Length: 9999\r\n\r\n`, " "),
]).flat();

const openStream = () => ask(`${head("GET /api/v1/events")}\r\n`);
const streams = await Promise.all(Array.from({ length: 64 }, openStream));
assert(streams.every(({ status }) => status === 200));
assert.equal((await openStream()).status, 429);
assert.equal((await ask(`${head("GET /api/v1/jobs")}\r\n`)).status, 200);

const [kept, ...left] = streams;
left.forEach(({ socket }) => socket.destroy());
for (const { status } of await Promise.all(slow)) assert.equal(status, 408);
await once(kept.socket, "data"); // a stream has no such deadline
for (let tries = 0; (await openStream()).status !== 200; await sleep(200)) assert(++tries < 100);
process.exit(0);
