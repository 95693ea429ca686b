// A change in plain words, for the page and for Markdown.

import { interval, magnitude, percent, quantity, short } from "./format.js";

/** "made loop 10.2% slower". @param {Estimate} change */
export function effect({ benchmark, metric, direction, ratio, censored }) {
  const size = `${censored ? "at least " : ""}${magnitude(ratio)}`;
  if (metric === "time") return `made ${benchmark} ${size} ${direction}`;
  if (metric.endsWith("-time")) return `made ${benchmark} ${size} ${direction} in ${metric}`;
  return `made ${benchmark} ${direction === "slower" ? "worse" : "better"}, with ${metric} ${ratio > 1 ? "up" : "down"} ${size}`;
}

/** @param {Estimate} change */
export const certainty = (change) => `95% interval ${interval(change.interval)}`;

/** The end of the sentence, with its full stop. @param {Change} change @param {boolean} pending it is being explained */
export function why({ cause, findings = [], explanation }, pending) {
  if (cause === "layout")
    return "only the code's placement in memory differs, so the commit is not at fault.";
  if (findings.length)
    return findings[0].summary.replace(/^(A|An|The|In)\b/, (article) => article.toLowerCase());
  if (pending) return "the cause is being looked for.";
  return explanation ? "the mechanism is unknown." : "it was not profiled.";
}

/** Where commits that do not run hide which it was. @param {Change} change */
export const hiddenAmong = ({ commits }) =>
  commits.length > 1 ? `One of ${commits.length} commits up to ` : "";

/** Text that Markdown leaves as it is. @param {string} text */
const plain = (text) => text.replace(/\s+/g, " ").replace(/[\\`*_[\]<>|#&~!$@]/g, "\\$&");

/** @param {string[]} lines */
function fenced(lines) {
  const longest = Math.max(2, ...(lines.join("\n").match(/`+/g) ?? []).map((run) => run.length));
  const fence = "`".repeat(longest + 1);
  return [fence, ...lines, fence].join("\n");
}

/** @param {Finding} finding */
function findingText({ summary, evidence = "", sites = [] }) {
  const lines = sites.map(
    ({ instruction, role, file, line }) =>
      `${instruction}  ; ${role}${file ? `, ${file}:${line}` : ""}`,
  );
  return [plain(`${summary} ${evidence}`), ...(lines.length ? [fenced(lines)] : [])];
}

/**
 * For an issue tracker. @param {Change[]} changes the one to tell of first
 * @param {(commit: string) => string | undefined} forge gives a commit's page
 */
export function markdown(changes, forge) {
  /** @param {Change} change */
  const commitOf = ({ commits }) => {
    const id = commits[commits.length - 1];
    const page = forge(id)?.replace(
      /[()\s<>]/g,
      (character) => `%${character.charCodeAt(0).toString(16).padStart(2, "0")}`,
    );
    return page ? `[${short(id)}](${page})` : short(id);
  };
  const [first] = changes;
  const subject = first.details?.at(-1)?.subject;
  const rows = changes.map((change) => {
    const values = [change.before, change.after].map((value) =>
      plain(quantity(value, change.unit)),
    );
    const cells = [
      plain(change.benchmark),
      commitOf(change),
      ...values,
      percent(change.ratio),
      interval(change.interval),
      change.cause,
    ];
    return `| ${cells.join(" | ")} |`;
  });
  return [
    `**${hiddenAmong(first)}${commitOf(first)} ${plain(effect(first))}** (${certainty(first)}); ${plain(why(first, false))}`,
    ...(subject ? [`> ${plain(subject)}`] : []),
    [
      "| Benchmark | Commit | Before | After | Change | 95% interval | Cause |",
      "|---|---|--:|--:|--:|---|---|",
      ...rows,
    ].join("\n"),
    ...(first.findings ?? []).flatMap(findingText),
    `[Found by perfbisect](${location.origin}${location.pathname})\n`,
  ].join("\n\n");
}
