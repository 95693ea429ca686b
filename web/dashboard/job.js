// A job, live: what it is doing, what it found, and what it built and measured on the way.

import { get, getAll } from "./api.js";
import { card, code, h, joined, muted, note, patch, prose, table, warning } from "./dom.js";
import { changesCard, copyButton, Evidence, sentence, suspects } from "./evidence.js";
import { ago, count, duration, interval, percent, quantity, short } from "./format.js";
import { failedRuns, PairLog, probesCard } from "./pairs.js";
import {
  cancelButton,
  changeBadge,
  commitLink,
  JOB_NAMES,
  jobBadge,
  placeOf,
  progressOf,
  stateBadge,
} from "./parts.js";
import { stripCard } from "./strip.js";
import { certainty, effect } from "./words.js";

/** What a job that has no answer is at, and what to do about it. @param {Job} job */
function standing(job) {
  const resume = job.daemon
    ? "The daemon carries on with it later."
    : ["Carry on with ", code("perfbisect resume"), "."];
  /** @type {Record<string, import("./dom.js").Child>} */
  const texts = {
    open: ["Mark its ends with ", code("perfbisect good"), " and ", code("perfbisect bad"), "."],
    queued: "Waiting for its turn. One job measures at a time.",
    running: job.step ? progressOf(job) : "Starting.",
    interrupted: ["Interrupted, and nothing measured is lost. ", resume],
    cancelled: "Cancelled. What it measured until then is below.",
    done: "Done.",
  };
  return texts[job.state];
}

/** A report with no single commit to name. @param {Job} job @param {JobReport} report */
function verdict({ kind, daemon }, { verdict: name, threshold, remaining }) {
  const size = threshold ? ` of ${+threshold.toPrecision(3)}% or more` : "";
  if (name === "no-change")
    return [
      h("strong", {}, "No change."),
      ` A ${kind === "compare" ? "slowdown" : "difference"}${size} is ruled out.`,
    ];
  if (name === "found")
    return h(
      "strong",
      {},
      kind === "bisect"
        ? "It changes gradually, and no one commit stands out."
        : "The revisions differ.",
    );
  return [
    h("strong", {}, "Inconclusive."),
    " The time for measuring ran out",
    remaining && [
      ` with ${count(remaining.count, "commit")} in doubt, from `,
      code(short(remaining.first)),
      " to ",
      code(short(remaining.last)),
    ],
    ". ",
    daemon
      ? "Try again when the machine is quieter, or raise the budget in .perfbisect.yml."
      : [code("perfbisect resume"), " measures on."],
  ];
}

/** @param {Job} job @param {Change | undefined} change */
function summary(job, change) {
  const { project, report, state } = job;
  const pending = state === "running";
  const subject =
    job.kind === "bisect" ? undefined : ["Going from ", commitLink(project, job.older), " to "];
  const headline = change
    ? sentence(project, change, pending, subject)
    : report?.verdict && report.verdict !== "running"
      ? verdict(job, report)
      : standing(job);
  const cost =
    report?.cost && `${count(report.cost.builds, "build")} and ${count(report.cost.runs, "run")}`;
  return h(
    "section",
    { class: "card" },
    headline && h("p", { class: "sentence" }, headline),
    job.error && h("p", { class: "warning lines", role: "alert" }, prose(job.error)),
    change && suspects(project, change),
    report?.drift?.map((drift) =>
      h(
        "p",
        {},
        "The commits in ",
        code(`${short(drift.from)}..${short(drift.to)}`),
        ` together ${effect(drift)} (${certainty(drift)}).`,
      ),
    ),
    report?.notes?.map((text) => warning(prose(text))),
    (change || report?.verdict !== "running") && report && state !== "done" && note(standing(job)),
    h(
      "div",
      { class: "spread" },
      muted(
        joined([
          cost,
          job.seconds > 0 && `${duration(job.seconds)}${pending ? " so far" : ""}`,
          `created ${ago(job.created)}`,
        ]),
      ),
      change &&
        copyButton(project, [
          change,
          ...(report?.changes ?? []).filter((other) => other !== change),
        ]),
    ),
  );
}

/** Each benchmark, from one end to the other. @param {Job} job */
function resultsCard({ kind, report }) {
  const rows = (report?.results ?? []).map((result) => {
    const {
      benchmark,
      metric,
      unit,
      verdict: name = "done",
      error,
      identical,
      before,
      after,
    } = result;
    const label = [benchmark, metric && metric !== "time" && muted(` ${metric}`)];
    if (error) return [label, [stateBadge(name), " ", error], "", "", "", ""];
    return [
      label,
      name === "found"
        ? changeBadge(result)
        : [stateBadge(name), identical && muted(" same build")],
      percent(result.ratio),
      !identical && interval(result.interval),
      before != null && `${quantity(before, unit)} → ${quantity(after, unit)}`,
      result.pairs,
    ];
  });
  const worthIt = rows.length > (kind === "bisect" ? 1 : 0);
  return (
    worthIt &&
    card(
      kind === "track" ? "Against the reference build" : "From end to end",
      null,
      table(["Benchmark", "Verdict", "Change>", "95% interval>", "Values>", "Pairs>"], rows),
    )
  );
}

/** @param {Job} job @param {Build[]} builds @param {Map<string, string>} logs those opened so far @param {Pair[]} pairs */
function failuresCard({ id }, builds, logs, pairs) {
  const failed = new Map(
    builds
      .filter(({ failure, offset }) => failure && offset === 0)
      .map(({ commit, failure }) => [commit, failure]),
  );
  const entries = [...failed].map(([commit, failure]) => {
    /** @param {{currentTarget: HTMLElement}} event */
    const ontoggle = async ({ currentTarget }) => {
      if (logs.has(commit)) return;
      const log = await get(`/jobs/${id}/log`, { commit }).then(
        (answer) => answer.log || "It printed nothing.",
        (error) => error.message,
      );
      logs.set(commit, log);
      currentTarget.querySelector("pre")?.replaceChildren(log);
    };
    return h(
      "details",
      { ontoggle },
      h("summary", {}, code(short(commit)), " does not build: ", prose(failure ?? "")),
      h("pre", { tabindex: 0 }, logs.get(commit) ?? "Loading…"),
    );
  });
  const runs = failedRuns(pairs);
  return (
    entries.length + runs.length > 0 &&
    card(
      "Failed builds and runs",
      "Open one for its log",
      h("div", {}, entries),
      h("div", {}, runs),
    )
  );
}

/** @param {Job} job */
function heading(job) {
  const ends = job.older && [
    job.older !== job.newer && [commitLink(job.project, job.older), ".."],
    commitLink(job.project, job.newer),
  ];
  const title = h(
    "div",
    {},
    h("h1", {}, `${JOB_NAMES[job.kind]} ${job.id}`),
    muted(joined([placeOf(job.project, job.branch), ends, !job.daemon && "started in a terminal"])),
  );
  return h(
    "div",
    { class: "spread" },
    title,
    h("span", { class: "row" }, jobBadge(job), cancelButton(job)),
  );
}

/** @param {import("./page.js").Page} page */
export async function showJob(page) {
  const [top, search, probes, failures] = [0, 1, 2, 3].map(() => h("div", { class: "part" }));
  const evidence = new Evidence();
  const logs = new Map();
  /** @type {PairLog | undefined} */
  let log;
  await page.follow([`job ${page.id}`], async () => {
    /** @type {Job} */
    const job = await get(`/jobs/${page.id}`);
    const own = (log ??= new PairLog(job, page.signal));
    const changes = job.report?.changes ?? [];
    const change = changes[Number(page.query.change)] ?? changes[0];
    const [builds] = await Promise.all([
      getAll(`/jobs/${job.id}/builds`, "builds"),
      evidence.show(change, job),
    ]);
    page.name(`${JOB_NAMES[job.kind]} ${job.id}`);
    patch(top, heading(job), summary(job, change));
    patch(
      search,
      stripCard(job),
      resultsCard(job),
      changesCard(page, job.project, changes, change),
    );
    own.update(() => {
      evidence.showSamples(change, own.pairs);
      patch(probes, probesCard(job, own));
      patch(failures, failuresCard(job, builds, logs, own.pairs));
    });
  });
  return [top, search, evidence.element, failures, probes];
}
