// One showing of a view: its address, and the parts of it that keep themselves up to date.

import { address, news, TOPICS } from "./api.js";
import { h, patch, toast } from "./dom.js";

/** The least time between two refreshes of one part, so that watching costs a job little. */
const REFRESH_MILLISECONDS = 400;

/** Shows another view. @param {string} url */
export function go(url) {
  history.pushState(null, "", url);
  dispatchEvent(new PopStateEvent("popstate"));
}

export class Page {
  /** @param {number} id the number in the path @param {AbortSignal} signal fires as the view is left */
  constructor(id, signal) {
    this.id = id;
    this.signal = signal;
    this.query = Object.fromEntries(new URLSearchParams(location.search));
  }

  /** This view's address with other parameters. @param {import("./api.js").Query} changes */
  with(changes) {
    return address(location.pathname, { ...this.query, ...changes });
  }

  /** Puts the view's state in its address. @param {import("./api.js").Query} changes */
  remember(changes) {
    history.replaceState(null, "", this.with(changes));
    this.query = Object.fromEntries(new URLSearchParams(location.search));
  }

  /** @param {string} title */
  name(title) {
    if (!this.signal.aborted) document.title = `${title} · perfbisect`;
  }

  /**
   * Runs `refresh` now, and again after news, never twice at once. A topic is a kind of event, or
   * one subject, as in "job 7". `refresh` may change the topics.
   * @param {string[]} topics @param {() => Promise<unknown>} refresh
   */
  async follow(topics, refresh) {
    let busy = true;
    let stale = false;
    const catchUp = async () => {
      for (busy = true; stale && !this.signal.aborted;) {
        stale = false;
        await refresh().catch((error) => error.status === 0 || toast(error.message));
        await new Promise((resume) => setTimeout(resume, REFRESH_MILLISECONDS));
      }
      busy = false;
    };
    /** @param {any} event */
    const hear = ({ type, detail }) => {
      stale ||= detail == null || topics.includes(type) || topics.includes(`${type} ${detail}`);
      if (!busy) catchUp();
    };
    for (const kind of TOPICS) news.addEventListener(kind, hear, { signal: this.signal });
    await refresh();
    setTimeout(catchUp, REFRESH_MILLISECONDS);
  }

  /**
   * A part that is drawn again after news.
   * @param {string[]} topics @param {() => Promise<import("./dom.js").Child>} draw
   */
  async live(topics, draw) {
    const part = h("div", { class: "part" });
    await this.follow(topics, async () => patch(part, await draw()));
    return part;
  }
}
