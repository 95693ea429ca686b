// A regression: one sentence, triage, and the evidence.

import { get, send } from "./api.js";
import { code, h, joined, link, muted, patch, toast } from "./dom.js";
import { changesCard, copyButton, Evidence, sentence, suspects } from "./evidence.js";
import { ago, percent, short } from "./format.js";
import { PairLog } from "./pairs.js";
import { action, commitLink, placeOf, progressOf, stateBadge } from "./parts.js";
import { stripCard } from "./strip.js";

/** The states that each one leads to, by the button's name. @type {Record<string, Record<string, string>>} */
const MOVES = {
  open: { Acknowledge: "acknowledged", Ignore: "ignored" },
  acknowledged: { "Mark as fixed": "fixed", Ignore: "ignored", Reopen: "open" },
  ignored: { Reopen: "open" },
  fixed: { Reopen: "open" },
};
const SERIES_LINKED = 5;

/** The report's own copies of its changes, which have explanations. @param {Regression} regression @param {Job | undefined} job */
function changesOf({ changes = [] }, job) {
  /** @param {Change} change */
  const key = ({ benchmark, commits }) => `${commits.at(-1)} ${benchmark}`;
  const reported = new Map(job?.report?.changes?.map((change) => [key(change), change]));
  return changes.map((change) => reported.get(key(change)) ?? change);
}

/** @param {Regression} regression @param {Job | undefined} job */
function unbisected({ benchmark, ratio, older, newer }, job) {
  const next =
    job?.state === "running"
      ? ["It is being bisected: ", progressOf(job), "."]
      : job?.state === "queued"
        ? "Its bisection is queued."
        : (job?.error ?? "No commit is named yet.");
  return [
    h("strong", {}, `${benchmark} got worse (${percent(ratio)})`),
    " somewhere in ",
    code(`${short(older)}..${short(newer)}`),
    ". ",
    next,
  ];
}

/** @param {Regression} regression */
function context({ id, project, branch, created, job, series = [], state, fixed_by: fix }) {
  const charts = series
    .slice(0, SERIES_LINKED)
    .map((one) =>
      link(
        `/series/${one.id}`,
        one.benchmark,
        one.branch !== branch && ` on ${placeOf(undefined, one.branch)}`,
      ),
    );
  return h(
    "div",
    { class: "spread" },
    h(
      "span",
      { class: "row" },
      h("strong", {}, `Regression ${id}`),
      stateBadge(state),
      state === "fixed" && fix && muted("at ", commitLink(project, fix)),
      muted(`${placeOf(project, branch)} · ${ago(created)}`),
    ),
    muted(
      joined([
        job != null && link(`/jobs/${job}`, `Bisection ${job}`),
        charts.length > 0 && ["History of ", joined(charts, ", ")],
      ]),
    ),
  );
}

/** @param {Regression} regression @param {import("./dom.js").Child} copy @param {(regression: Regression) => void} redraw */
function triage({ id, state, note }, copy, redraw) {
  /** @param {string} [next] */
  const save = async (next) => {
    const input = /** @type {HTMLInputElement} */ (document.querySelector(".triage input"));
    const typed = input.value === input.defaultValue ? undefined : input.value;
    redraw(await send("PATCH", `/regressions/${id}`, { state: next, note: typed }));
    toast(next ? `The regression is now ${next}.` : "The note is saved.");
  };
  const moves = Object.entries(MOVES[state]).map(([name, next]) =>
    action(name, () => save(next), name === "Acknowledge" ? "primary" : ""),
  );
  const input = h("input", {
    value: note ?? "",
    placeholder: "A note for the team",
    "aria-label": "Note",
    maxlength: 1000,
  });
  return h(
    "div",
    { class: "triage row" },
    h("span", { class: "row" }, moves),
    h(
      "form",
      { class: "row" },
      input,
      action("Save note", () => save()),
    ),
    copy,
  );
}

/** @param {import("./page.js").Page} page */
export async function showRegression(page) {
  const [top, below] = [0, 1].map(() => h("div", { class: "part" }));
  const evidence = new Evidence();
  /** @type {PairLog | undefined} */
  let log;
  const topics = [`regression ${page.id}`];
  await page.follow(topics, async () => {
    /** @type {Regression} */
    const regression = await get(`/regressions/${page.id}`);
    const { project } = regression;
    topics[1] = `job ${regression.job}`;
    /** @type {Job | undefined} */
    const job = regression.job == null ? undefined : await get(`/jobs/${regression.job}`);
    const changes = changesOf(regression, job);
    const change = changes[Number(page.query.change)] ?? changes[0];
    if (job && log?.id !== job.id) log = new PairLog(job, page.signal);
    await evidence.show(change, job);
    if (job && change) log?.update(() => evidence.showSamples(change, log?.pairs ?? []));
    else evidence.showSamples(change, []);

    /** @param {Regression} current */
    const draw = (current) => {
      const headline = change
        ? sentence(project, change, job?.state === "running")
        : unbisected(current, job);
      const copy =
        change && copyButton(project, [change, ...changes.filter((other) => other !== change)]);
      const lead = h(
        "div",
        { class: "stack" },
        h("h1", { class: "sentence" }, headline),
        change && suspects(project, change),
      );
      patch(
        top,
        context(current),
        h("section", { class: "card" }, lead, triage(current, copy, draw)),
      );
    };
    draw(regression);
    page.name(`Regression ${regression.id}: ${regression.benchmark}`);
    patch(below, change ? changesCard(page, project, changes, change) : job && stripCard(job));
  });
  return [top, below, evidence.element];
}
