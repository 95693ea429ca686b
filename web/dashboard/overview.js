// The first page: what needs attention, what the daemon is doing, and each benchmark's trend.

import { address, branchOf, get, getAll, known, PAGE, refreshKnown } from "./api.js";
import { clusterPart } from "./cluster.js";
import { card, code, h, link, muted, note, patch, picker, prose, svg, warning } from "./dom.js";
import { count, quantity } from "./format.js";
import { go } from "./page.js";
import {
  commitLink,
  entries,
  entry,
  jobEntry,
  placeOf,
  projectPicker,
  regressionEntry,
  stepBadge,
  stepLink,
  stepPlace,
} from "./parts.js";

/** @typedef {import("./page.js").Page} Page */

const REGRESSIONS_SHOWN = 8;
const JOBS_SHOWN = 5;
const STEPS_SHOWN = 5;
/** A sparkline spans at least this much either way, so that noise looks flat. */
const LEAST_SPREAD = 0.05;
/** As many points as the API gives in "recent". */
const RECENT = 40;

/** The project and the branches that the address picks. @param {Page} page */
function scopeOf({ query }) {
  const branch = branchOf(Number(query.branch));
  const project = branch?.project ?? (Number(query.project) || undefined);
  const projects = known.projects.filter(({ id }) => !project || id === project);
  const usual = projects.flatMap(({ id }) => {
    const own = known.branches.filter((other) => other.project === id);
    return own.find((other) => other.default) ?? own.find((other) => !other.deleted) ?? [];
  });
  return { project, projects, branch: branch?.id, branches: branch ? [branch] : usual };
}

/** @param {number[]} values */
function sparkline(values) {
  const [least, most] = [Math.min(...values), Math.max(...values)];
  const middle = (least + most) / 2;
  const half = Math.max(most - middle, Math.abs(middle) * LEAST_SPREAD) || 1;
  const points = values.map((value, i) => {
    const x = values.length > 1 ? (100 * i) / (values.length - 1) : 100;
    return `${x.toFixed(1)} ${(20 - (16 * (value - middle)) / half).toFixed(1)}`;
  });
  return svg(
    "svg",
    { viewBox: "0 0 100 40", preserveAspectRatio: "none", "aria-hidden": "true" },
    svg("path", { d: `M${points.join("L")}` }),
    svg("path", { class: "dot", d: `M${points.at(-1)}h0` }),
  );
}

/** @param {Series} series @param {Step | undefined} step */
function tile(series, step) {
  return h(
    "a",
    { class: "tile", href: `/series/${series.id}` },
    h("span", { class: "name", title: series.benchmark }, series.benchmark),
    h(
      "span",
      { class: "spread" },
      h("span", { title: series.metric }, quantity(series.value, series.unit)),
      step && stepBadge(step),
    ),
    series.recent.length > 0 && sparkline(series.recent),
  );
}

/** @param {Branch} branch @param {string | undefined} machine */
async function loadBranch(branch, machine) {
  /** @type {[Series[], {changes: Step[]}]} */
  const [series, { changes }] = await Promise.all([
    getAll("/series", "series", { branch: branch.id, followed: true, machine }),
    get("/changes", { branch: branch.id, limit: PAGE }),
  ]);
  return { branch, series, steps: changes };
}

/** @typedef {Awaited<ReturnType<typeof loadBranch>>} Trends */

/** Benchmarks that are slower than they were come first. @param {Trends} trends @param {string} search */
function trendCard({ branch, series, steps }, search) {
  /** @param {Step | undefined} step */
  const weight = (step) =>
    step?.kind === "slower" && !step.fixed ? Math.abs(Math.log(step.ratio)) : 0;
  const ordered = steps.toSorted((a, b) => weight(a) - weight(b) || a.newer - b.newer);
  const stepOf = new Map(ordered.map((step) => [step.series, step]));
  const shown = series
    .filter(({ benchmark }) => benchmark.toLowerCase().includes(search.trim().toLowerCase()))
    .sort(
      (a, b) =>
        weight(stepOf.get(b.id)) - weight(stepOf.get(a.id)) || (a.benchmark < b.benchmark ? -1 : 1),
    );
  const empty = series.length
    ? note("No benchmark's name has that text.")
    : note(
        "Nothing is measured yet. Push to this branch, or fill in its past with ",
        code("perfbisect track RANGE"),
        ".",
      );
  return card(
    [
      placeOf(branch.project, branch.id),
      branch.tip && muted(" at ", commitLink(branch.project, branch.tip)),
    ],
    shown.length > 0 && `${count(shown.length, "benchmark")} · the last ${RECENT} points`,
    shown.length
      ? h(
          "div",
          { class: "tiles" },
          shown.map((one) => tile(one, stepOf.get(one.id))),
        )
      : empty,
  );
}

/** Changes that alert nobody. @param {Trends[]} all */
function otherChanges(all) {
  const rows = all
    .flatMap(({ branch, steps }) => steps.map((step) => ({ step, project: branch.project })))
    .filter(({ step }) => step.kind === "layout" || step.kind === "faster")
    .sort((a, b) => b.step.id - a.step.id)
    .slice(0, STEPS_SHOWN)
    .map(({ step, project }) =>
      entry(
        [link(`/series/${step.series}`, step.benchmark), " ", stepBadge(step)],
        stepLink(step),
        stepPlace(project, step),
      ),
    );
  return rows.length > 0 && card("Other changes", "These alert nobody", entries(rows));
}

/** @param {Page} page @param {HTMLElement} headline */
async function attention(page, headline) {
  const { project, branch } = scopeOf(page);
  const limit = 200;
  const [open, acknowledged] = await Promise.all(
    ["open", "acknowledged"].map((state) => get("/regressions", { project, branch, state, limit })),
  );
  const number = open.regressions.length;
  const text = number ? count(number, "open regression") : "No open regressions";
  patch(headline, open.next == null ? text : `Over ${text}`);
  const rows = [...open.regressions, ...acknowledged.regressions]
    .slice(0, REGRESSIONS_SHOWN)
    .map(regressionEntry);
  const calm = note(
    "Nothing needs attention. A slowdown shows here once a second measurement has confirmed it.",
  );
  return card(
    "Regressions",
    link(address("/regressions", { project }), "Show all"),
    rows.length ? entries(rows) : calm,
  );
}

/** @param {Page} page */
async function activity(page) {
  const { project } = scopeOf(page);
  /** @type {{jobs: Job[], next: number | null}[]} */
  const [running, queued, ended] = await Promise.all([
    get("/jobs", { project, state: "running" }),
    get("/jobs", { project, state: "queued", limit: 200 }),
    get("/jobs", { project, state: "done,failed", limit: JOBS_SHOWN }),
  ]);
  const waiting = queued.jobs.toSorted((a, b) => b.priority - a.priority || a.id - b.id);
  const rows = [...running.jobs, ...waiting, ...ended.jobs].slice(0, JOBS_SHOWN).map(jobEntry);
  const busy = running.jobs.filter(({ state }) => state === "running").length;
  const status =
    busy || waiting.length
      ? `${busy} running, ${waiting.length}${queued.next ? "+" : ""} queued`
      : "idle";
  return card(
    ["Jobs", muted(` · ${status}`)],
    link(address("/jobs", { project }), "Show all"),
    rows.length
      ? entries(rows)
      : note(
          "None has run yet. Push a commit, or ",
          link("/compare", "compare two revisions"),
          ".",
        ),
  );
}

/** @param {Page} page */
function problems(page) {
  const { projects } = scopeOf(page);
  const branches = known.branches.filter(
    (branch) => !branch.deleted && projects.some(({ id }) => id === branch.project),
  );
  return [
    projects.map(
      ({ name, problem }) => problem && warning(h("strong", {}, name), ": ", prose(problem)),
    ),
    branches.map(
      ({ id, project, problem }) =>
        problem && warning(h("strong", {}, placeOf(project, id)), ": ", prose(problem)),
    ),
  ];
}

/** @param {Page} page @param {() => void} redraw */
async function filters(page, redraw) {
  const { project, branch, branches } = scopeOf(page);
  /** @type {Branch[]} */
  const whole = await Promise.all(branches.map(({ id }) => get(`/branches/${id}`)));
  const machines = [...new Set(whole.flatMap((one) => one.machines ?? []))];
  const choices = known.branches.filter((one) => !project || one.project === project);
  /** @param {Branch} one @returns {[number, string]} */
  const named = (one) => [
    one.id,
    (project || known.projects.length < 2 ? one.name : placeOf(one.project, one.id)) +
      (one.deleted ? " (gone)" : ""),
  ];
  /** @param {{target: HTMLInputElement}} event */
  const oninput = ({ target }) => {
    page.remember({ search: target.value });
    redraw();
  };
  return h(
    "div",
    { class: "row" },
    projectPicker(project, (id) => go(address("/", { project: id }))),
    choices.length > 1 &&
      picker("Branch", [["", "Default"], ...choices.map(named)], branch, (id) =>
        go(address("/", { project, branch: id })),
      ),
    (machines.length > 1 || page.query.machine) &&
      picker(
        "Machine",
        [["", "All"], ...machines.map((name) => [name, name])],
        page.query.machine,
        (name) => go(page.with({ machine: name })),
      ),
    h("input", {
      type: "search",
      placeholder: "Filter benchmarks",
      "aria-label": "Filter benchmarks",
      value: page.query.search,
      oninput,
    }),
  );
}

/** @param {Page} page */
async function welcome(page) {
  await page.follow(["project", "job"], async () => {
    await refreshKnown();
    if (known.projects.length) go(page.with({}));
  });
  return card(
    "No repository is watched yet",
    null,
    h(
      "p",
      {},
      "In a clone of your project, run these. This page fills in as soon as the daemon has looked.",
    ),
    h(
      "pre",
      {},
      "perfbisect init          # writes .perfbisect.yml, and tries it\nperfbisect hook install  # measures each new commit",
    ),
  );
}

/** @param {Page} page */
export async function showOverview(page) {
  page.name("Overview");
  if (known.projects.length === 0) return welcome(page);
  const headline = h("h1");
  const [warnings, others, trends] = [0, 1, 2].map(() => h("div", { class: "part" }));
  /** @type {Trends[]} */
  let loaded = [];
  const untracked = card(
    "Benchmarks",
    null,
    note(
      "No branch is tracked. Run ",
      code("perfbisect init"),
      " in a repository to follow its benchmarks here.",
    ),
  );
  const redraw = () =>
    patch(
      trends,
      loaded.length
        ? loaded.map((one) => trendCard(one, page.query.search ?? ""))
        : untracked.cloneNode(true),
    );
  const reload = async () => {
    if (trends.hasChildNodes()) await refreshKnown();
    loaded = await Promise.all(
      scopeOf(page).branches.map((branch) => loadBranch(branch, page.query.machine)),
    );
    patch(warnings, problems(page));
    patch(others, otherChanges(loaded));
    redraw();
  };
  const [controls, regressions, jobs] = await Promise.all([
    filters(page, redraw),
    page.live(["regression"], () => attention(page, headline)),
    page.live(["job"], () => activity(page)),
    page.follow(["project", "branch"], reload),
  ]);
  return [
    h("div", { class: "spread" }, headline, controls),
    warnings,
    h(
      "div",
      { class: "columns" },
      h("div", { class: "stack" }, regressions),
      h("div", { class: "stack" }, jobs, clusterPart(page)),
    ),
    trends,
    others,
  ];
}
