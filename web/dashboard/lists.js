// All regressions, and all jobs, a page at a time.

import { get } from "./api.js";
import { h, link, note, picker } from "./dom.js";
import { go } from "./page.js";
import { entries, JOB_NAMES, jobEntry, projectPicker, regressionEntry } from "./parts.js";

/**
 * @typedef {object} List
 * @property {string} title
 * @property {string} topic the events that change it; its plural names the route
 * @property {Record<string, string[][]>} filters for each parameter, its values and their names
 * @property {(row: any) => import("./dom.js").Child} draw
 * @property {import("./dom.js").Child} empty
 */

/** @param {string} word */
const capital = (word) => word[0].toUpperCase() + word.slice(1);
/** @param {string} words */
const choices = (words) => words.split(" ").map((word) => [word, capital(word)]);

/** @param {import("./page.js").Page} page @param {List} list */
async function showList(page, { title, topic, filters, draw, empty }) {
  page.name(title);
  const { project, cursor } = page.query;
  const chosen = Object.fromEntries(Object.keys(filters).map((name) => [name, page.query[name]]));
  /** @param {string} name @returns {(value: string) => void} */
  const narrow = (name) => (value) => go(page.with({ [name]: value, cursor: null }));
  const rows = await page.live([topic], async () => {
    const answer = await get(`/${topic}s`, { project, cursor, ...chosen });
    const found = answer[`${topic}s`];
    const narrowed = [project, cursor, ...Object.values(chosen)].some(Boolean);
    const none = narrowed
      ? ["None fits these filters. ", link(`/${topic}s`, "Show all"), "."]
      : empty;
    const ends = [
      cursor && link(page.with({ cursor: null }), "Newest"),
      answer.next && link(page.with({ cursor: answer.next }), "Older"),
    ];
    return h(
      "section",
      { class: "card" },
      found.length ? entries(found.map(draw)) : note(none),
      ends.some(Boolean) && h("div", { class: "row" }, ends),
    );
  });
  const pickers = Object.entries(filters).map(([name, values]) =>
    picker(capital(name), [["", "All"], ...values], chosen[name], narrow(name)),
  );
  return [
    h(
      "div",
      { class: "spread" },
      h("h1", {}, title),
      h("div", { class: "row" }, projectPicker(project, narrow("project")), pickers),
    ),
    rows,
  ];
}

/** @param {import("./page.js").Page} page */
export const showRegressions = (page) =>
  showList(page, {
    title: "Regressions",
    topic: "regression",
    filters: { state: choices("open acknowledged ignored fixed") },
    draw: regressionEntry,
    empty: "None has been found. The daemon looks for them in each push to a tracked branch.",
  });

/** @param {import("./page.js").Page} page */
export const showJobs = (page) =>
  showList(page, {
    title: "Jobs",
    topic: "job",
    filters: {
      kind: Object.entries(JOB_NAMES),
      state: choices("running queued interrupted done failed cancelled"),
    },
    draw: jobEntry,
    empty: ["None has run yet. Push a commit, or ", link("/compare", "compare two revisions"), "."],
  });
