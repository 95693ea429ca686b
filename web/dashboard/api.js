// Calls the public API, and listens to its events.

import { byId } from "./dom.js";

/** @typedef {Record<string, string | number | boolean | null | undefined>} Query */

export class ApiError extends Error {
  /** @param {number} status 0 where there was no answer @param {string} message */
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

/** `path` with those parameters that have a value. @param {string} path @param {Query} query */
export function address(path, query) {
  const given = Object.entries(query).filter(([, value]) => value != null && value !== "");
  return given.length
    ? `${path}?${new URLSearchParams(given.map(([name, value]) => [name, `${value}`]))}`
    : path;
}

/** @param {string} method @param {string} path @param {object} [body] @returns {Promise<any>} */
export async function send(method, path, body) {
  const headers = body && { "Content-Type": "application/json" };
  const response = await fetch(`/api/v1${path}`, {
    method,
    headers,
    body: JSON.stringify(body),
  }).catch(() => {
    throw new ApiError(
      0,
      "The daemon does not answer. Start it with `perfbisect daemon`, then try again.",
    );
  });
  const answer = await response.json().catch(() => null);
  if (response.ok && answer) return answer;
  throw new ApiError(
    response.status,
    answer?.error ?? `The server answered ${response.status}. Try again.`,
  );
}

/** @param {string} path @param {Query} [query] */
export const get = (path, query = {}) => send("GET", address(path, query));

/** The largest page of most lists. */
export const PAGE = 500;

/** Every page of the list `name`. @param {string} path @param {string} name @param {Query} [query] */
export async function getAll(path, name, query = {}) {
  /** @type {any[]} */
  let rows = [];
  let cursor = null;
  do {
    const page = await get(path, { limit: PAGE, ...query, cursor });
    rows = rows.concat(page[name]);
    cursor = page.next;
  } while (cursor != null);
  return rows;
}

/** What every view needs. It is read again for each view, and when it changes. */
export const known = {
  signedIn: false,
  /** @type {Project[]} */ projects: [],
  /** @type {Branch[]} */ branches: [],
};

export async function refreshKnown() {
  const [session, projects, branches] = await Promise.all([
    get("/session"),
    getAll("/projects", "projects"),
    getAll("/branches", "branches"),
  ]);
  Object.assign(known, { signedIn: session.signed_in, projects, branches });
}

/** @param {number | undefined} id */
export const projectOf = (id) => known.projects.find((project) => project.id === id);
/** @param {number | undefined} id */
export const branchOf = (id) => known.branches.find((branch) => branch.id === id);

export const TOPICS = ["project", "branch", "job", "regression"];
/** Repeats the server's events. The detail is the subject's id, or null where events were missed. */
export const news = new EventTarget();

const RETRY_MILLISECONDS = 2000;
/** @type {EventSource | undefined} */
let source;

/** A hidden tab gives its stream up, since a browser has only six connections for all its tabs. */
export function listen() {
  source?.close();
  if (document.hidden) return;
  const opened = (source = new EventSource("/api/v1/events"));
  /** @param {string} topic @param {number | null} detail */
  const tell = (topic, detail) => news.dispatchEvent(new CustomEvent(topic, { detail }));
  for (const topic of TOPICS)
    opened.addEventListener(topic, (event) => tell(topic, JSON.parse(event.data).id));
  opened.onopen = () => {
    byId("offline").hidden = true;
    TOPICS.forEach((topic) => tell(topic, null));
  };
  opened.onerror = () => {
    opened.close();
    setTimeout(() => {
      if (source !== opened) return;
      get("/health").catch(() => (byId("offline").hidden = false));
      listen();
    }, RETRY_MILLISECONDS);
  };
}
