// The small things that several views show, and the actions that they offer.

import { address, branchOf, known, projectOf, send } from "./api.js";
import { code, h, joined, link, muted, picker, toast } from "./dom.js";
import { ago, count, duration, magnitude, percent, short } from "./format.js";
import { go } from "./page.js";

/** @typedef {import("./dom.js").Child} Child */
/** @typedef {Record<string, {sign: string, tone: string, name: string}>} Looks */

/** Each has a sign and a name, so that none relies on its color. @type {Looks} */
export const KINDS = {
  slower: { sign: "▲", tone: "worse", name: "slower" },
  faster: { sign: "▼", tone: "better", name: "faster" },
  layout: { sign: "◆", tone: "layout", name: "placement" },
  suspected: { sign: "?", tone: "muted", name: "being checked" },
};

/** Of regressions and of jobs, and the verdicts of jobs that are done. @type {Looks} */
const STATES = {
  open: { sign: "●", tone: "worse", name: "open" },
  acknowledged: { sign: "◐", tone: "caution", name: "acknowledged" },
  ignored: { sign: "○", tone: "muted", name: "ignored" },
  fixed: { sign: "✓", tone: "better", name: "fixed" },
  marking: { sign: "○", tone: "muted", name: "awaits marks" },
  queued: { sign: "○", tone: "muted", name: "queued" },
  running: { sign: "●", tone: "accent", name: "running" },
  interrupted: { sign: "‖", tone: "caution", name: "interrupted" },
  done: { sign: "✓", tone: "muted", name: "done" },
  failed: { sign: "✕", tone: "worse", name: "failed" },
  cancelled: { sign: "–", tone: "muted", name: "cancelled" },
  found: { sign: "✓", tone: "accent", name: "found" },
  changed: { sign: "≠", tone: "accent", name: "changed" },
  "no-change": { sign: "=", tone: "muted", name: "no change" },
  inconclusive: { sign: "?", tone: "caution", name: "inconclusive" },
};

/** @type {Record<string, string>} */
export const JOB_NAMES = {
  bisect: "Bisection",
  compare: "Comparison",
  explain: "Explanation",
  track: "Tracking",
};

/** @param {Looks[string]} look @param {string} [figure] */
export function badge({ sign, tone, name }, figure) {
  return h(
    "span",
    { class: `badge ${tone}` },
    h("span", { "aria-hidden": "true" }, `${sign} `),
    figure && `${figure} `,
    name,
  );
}

/** @param {string} state */
export const stateBadge = (state) => badge(STATES[state] ?? STATES.done);

/** @param {Job} job */
export function jobBadge({ kind, state, verdict }) {
  if (kind !== "bisect" && state === "done" && verdict === "found") return stateBadge("changed");
  return stateBadge(state === "open" ? "marking" : (state === "done" && verdict) || state);
}

/** @param {{kind: string, ratio: number, fixed?: boolean}} step */
export function stepBadge({ kind, ratio, fixed }) {
  return badge(
    fixed ? { ...KINDS[kind], tone: "muted", name: "since fixed" } : KINDS[kind],
    !fixed && (kind === "slower" || kind === "faster") ? magnitude(ratio) : percent(ratio),
  );
}

/** @param {Estimate} change */
export const changeBadge = ({ cause, direction, ratio }) =>
  stepBadge({ kind: cause === "layout" ? cause : direction, ratio });

/** Where a step's evidence is. @param {Step} step */
export function stepLink({ regression, job }) {
  return regression
    ? link(`/regressions/${regression}`, `Regression ${regression}`)
    : job != null && link(`/jobs/${job}`, `Job ${job}`);
}

/** A commit's page on the forge, where there is one. @param {number | undefined} project @param {string} commit */
export function forgeAddress(project, commit) {
  const base = projectOf(project)?.web_url ?? "";
  if (!/^https?:\/\//.test(base)) return undefined;
  return `${base}/${base.startsWith("https://bitbucket.org/") ? "commits" : "commit"}/${commit}`;
}

/** @param {number | undefined} project @param {string | undefined} commit */
export function commitLink(project, commit) {
  const href = commit && forgeAddress(project, commit);
  const id = h("code", { class: "commit", title: commit }, short(commit));
  return href ? h("a", { href, rel: "noreferrer" }, id) : id;
}

/** A range has no subject, lest its last commit pass for the cause. @param {number | undefined} project @param {Step} step */
export function stepPlace(project, { older, newer, commit, subject }) {
  const last = commitLink(project, commit);
  return newer - older > 1
    ? [`Among the ${count(newer - older, "commit")} up to `, last]
    : [last, " ", subject];
}

/** "project / branch". @param {number | undefined} project @param {number | string} [branch] its id or name */
export function placeOf(project, branch) {
  return [projectOf(project)?.name, typeof branch === "number" ? branchOf(branch)?.name : branch]
    .filter(Boolean)
    .join(" / ");
}

export const signInAddress = () =>
  address("/sign-in", { next: location.pathname + location.search });

/**
 * A button that needs the token, and says why if it fails.
 * @param {string} label @param {() => Promise<unknown>} act @param {string} [style]
 */
export function action(label, act, style = "") {
  /** @param {MouseEvent} event */
  const onclick = async (event) => {
    event.preventDefault();
    if (!known.signedIn) return location.assign(signInAddress());
    await act().catch((error) =>
      error.status === 401 ? location.assign(signInAddress()) : toast(error.message),
    );
  };
  return h("button", { class: style, onclick, title: !known.signedIn && "Sign in first" }, label);
}

/** Queues a job, and shows it. @param {object} request */
export async function startJob(request) {
  go(`/jobs/${(await send("POST", "/jobs", request)).id}`);
}

/** @param {Job} job */
export function cancelButton({ id, daemon, state }) {
  const waits = ["queued", "running", "interrupted"].includes(state);
  return daemon && waits && action("Cancel", () => send("POST", `/jobs/${id}/cancel`));
}

/** What a running job is at. @param {Job} job */
export function progressOf({ step, candidates, seconds_left: left }) {
  return joined([
    step,
    !!candidates && `${count(candidates, "commit")} left`,
    !!left && `about ${duration(left)} to go`,
  ]);
}

/** One entry of a list. @param {Child} title @param {Child} side @param {...Child} lines */
export function entry(title, side, ...lines) {
  return h(
    "li",
    {},
    h("div", { class: "title" }, title),
    h("span", { class: "row" }, side),
    lines.filter(Boolean).map((line) => h("div", { class: "line" }, line)),
  );
}

/** @param {Child[]} rows */
export const entries = (rows) => h("ul", { class: "entries" }, rows);

/** @param {Job} job */
export function jobEntry(job) {
  const { change } = job;
  const outcome =
    job.state === "running"
      ? job.step && progressOf(job)
      : (job.error ??
        (change && [
          changeBadge(change),
          ` ${change.benchmark} at `,
          code(short(change.commits?.at(-1))),
        ]));
  return entry(
    [
      link(`/jobs/${job.id}`, `${JOB_NAMES[job.kind]} ${job.id}`),
      " ",
      job.older && code(job.older !== job.newer && `${short(job.older)}..`, short(job.newer)),
    ],
    [jobBadge(job), cancelButton(job)],
    outcome,
    muted(
      joined([placeOf(job.project, job.branch), !job.daemon && "in a terminal", ago(job.updated)]),
    ),
  );
}

/** @param {Regression} regression */
export function regressionEntry(regression) {
  const { id, project, benchmark, ratio, culprit, changes = [] } = regression;
  const others = new Set(
    changes.map((change) => change.benchmark).filter((name) => name !== benchmark),
  ).size;
  const finding = changes.find((change) => change.findings?.length)?.findings?.[0];
  return entry(
    [
      link(`/regressions/${id}`, benchmark, others > 0 && ` and ${count(others, "other")}`),
      " ",
      stepBadge({ kind: "slower", ratio }),
    ],
    stateBadge(regression.state),
    culprit
      ? [commitLink(project, culprit), " ", regression.subject]
      : ["Somewhere in ", code(`${short(regression.older)}..${short(regression.newer)}`)],
    finding && muted(finding.summary),
    muted(
      joined([placeOf(project, regression.branch), regression.author, ago(regression.created)]),
    ),
  );
}

/** Nothing where there is no choice. @param {number | string | undefined} chosen @param {(id: string) => void} choose */
export function projectPicker(chosen, choose) {
  const projects = known.projects.map(({ id, name }) => [id, name]);
  return projects.length > 1 && picker("Project", [["", "All"], ...projects], chosen, choose);
}
