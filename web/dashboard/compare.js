// The form that starts a job on any two revisions.

import { branchOf, get, known } from "./api.js";
import { card, code, fill, h, note } from "./dom.js";
import { short } from "./format.js";
import { go } from "./page.js";
import { action, placeOf, startJob } from "./parts.js";

/** @typedef {import("./page.js").Page} Page */

const KINDS = [
  ["compare", "Compare", "Is the newer revision slower, and by how much?"],
  ["explain", "Explain", "Compare them, then profile both to say why they differ."],
  ["bisect", "Bisect", "Which commit between them changed it?"],
  ["track", "Fill in the history", "Measure the branch's commits between them for the charts."],
];
const TYPING_MILLISECONDS = 300;

/** A field that shows which commit its text names. @param {Page} page @param {Branch} branch @param {string} name @param {string} label @param {string} usual */
function revisionField(page, branch, name, label, usual) {
  const found = h("small", { class: "muted", "aria-live": "polite" });
  const input = h("input", {
    name,
    value: page.query[name] ?? usual,
    spellcheck: "false",
    autocapitalize: "off",
    placeholder: "A branch, tag or commit",
  });
  const look = async () => {
    const revision = input.value.trim();
    /** @param {Commit} commit */
    const describe = (commit) => [code(short(commit.id)), ` ${commit.subject}`];
    const answer =
      revision &&
      (await get(`/projects/${branch.project}/commit`, { revision }).then(describe, (error) =>
        h("span", { class: "complaint" }, error.message),
      ));
    if (revision === input.value.trim()) fill(found, answer);
  };
  let timer = 0;
  input.oninput = () => {
    clearTimeout(timer);
    timer = setTimeout(look, TYPING_MILLISECONDS);
  };
  look();
  return h("label", {}, label, input, found);
}

/** @param {string} name @param {(string | number)[][]} options @param {string | number | undefined} chosen */
function select(name, options, chosen) {
  return h(
    "select",
    { name },
    options.map(([value, text]) => h("option", { value, selected: value === chosen }, text)),
  );
}

/** @param {Page} page */
export async function showCompare(page) {
  page.name("Compare");
  const { query } = page;
  const usable = known.branches.filter(({ deleted }) => !deleted);
  const chosen = branchOf(Number(query.branch)) ?? usable.find((one) => one.default) ?? usable[0];
  if (!chosen)
    return card(
      "Nothing to compare yet",
      null,
      note(
        "Run ",
        code("perfbisect init"),
        " in a repository, so that the daemon knows its benchmarks.",
      ),
    );
  /** @type {Branch} */
  const branch = await get(`/branches/${chosen.id}`);
  const branches = select(
    "branch",
    usable.map(({ id, project }) => [id, placeOf(project, id)]),
    branch.id,
  );
  branches.onchange = () => go(`/compare?branch=${branches.value}`);
  const kinds = KINDS.map(([value, name, meaning]) =>
    h(
      "label",
      { class: "choice" },
      h("input", {
        type: "radio",
        name: "kind",
        value,
        checked: value === (query.kind ?? "compare"),
      }),
      name,
      h("small", { class: "muted" }, meaning),
    ),
  );

  const read = () => /** @type {Record<string, string>} */ (Object.fromEntries(new FormData(form)));
  const complaint = h("p", { class: "complaint", role: "alert" });
  const start = () => {
    const { kind, older, newer, benchmark, metric } = read();
    const request = {
      project: branch.project,
      branch: branch.name,
      kind,
      older,
      newer,
      metric: metric.trim() || undefined,
    };
    return startJob({ ...request, benchmarks: benchmark ? [benchmark] : undefined }).catch(
      (error) => {
        if (error.status === 401) throw error;
        fill(complaint, error.message);
      },
    );
  };
  const benchmarks = select(
    "benchmark",
    [["", "All"], ...(branch.benchmarks ?? []).map((name) => [name, name])],
    query.benchmark,
  );
  /** @type {HTMLFormElement} */
  const form = h(
    "form",
    { class: "card fields narrow", oninput: () => page.remember(read()) },
    h("h1", {}, "Compare two revisions"),
    h("label", {}, "Project, and the branch whose benchmarks to run", branches),
    h(
      "div",
      { class: "halves" },
      revisionField(page, branch, "older", "Older revision", ""),
      revisionField(page, branch, "newer", "Newer revision", branch.name),
    ),
    h(
      "div",
      { class: "halves" },
      h("label", {}, "Benchmark", benchmarks),
      h(
        "label",
        {},
        "Metric",
        h("input", { name: "metric", value: query.metric, placeholder: "Each benchmark's own" }),
      ),
    ),
    h("div", { class: "fields", role: "radiogroup", "aria-label": "What to do" }, kinds),
    complaint,
    h("div", {}, action(known.signedIn ? "Start" : "Sign in to start", start, "primary")),
  );
  return form;
}
