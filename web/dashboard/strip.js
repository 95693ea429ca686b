// A bisection's commits as a strip, with the belief over them.

import { card, code, h, muted } from "./dom.js";
import { count, share, short } from "./format.js";
import { commitLink, KINDS } from "./parts.js";

/** @type {Record<string, {sign: string, name: string}>} */
const STATES = {
  built: { sign: "•", name: "built" },
  unbuildable: { sign: "✕", name: "does not build" },
  failing: { sign: "!", name: "does not run" },
  skipped: { sign: "–", name: "skipped" },
};
const PHASES = [
  ["ends", "Compare the ends"],
  ["locate", "Narrow down"],
  ["confirm", "Confirm"],
  ["account", "Look for more"],
];
const LIKELIEST = 3;
/** A smaller chance than this is not worth naming. */
const LIKELY = 0.1;

/** @param {StripPart} part @param {number} tallest @param {string | false} found the tone of a change there */
function column({ commit, subject = "", count: commits, belief, state }, tallest, found) {
  const what =
    commits > 1 ? `${commits} commits around ${short(commit)}` : `${short(commit)} ${subject}`;
  const title = [what, found ? "a change is here" : `${share(belief)} likely`, STATES[state]?.name]
    .filter(Boolean)
    .join(", ");
  const height = found ? 100 : belief > 0 ? Math.max(2, (100 * belief) / tallest) : 0;
  return h(
    "div",
    { class: `${state} ${found ? `found ${found}` : ""}`, title },
    h("i", { style: `height: ${height.toFixed(0)}%` }),
    h("b", {}, found ? "▲" : STATES[state]?.sign),
  );
}

/** @param {Job} job */
export function stripCard({ project, state, older, newer, progress, report }) {
  const { strip, phase, benchmark } = progress ?? {};
  if (!strip) return null;
  const searching = state === "running" && !report;
  const parts =
    report?.verdict === "found" || report?.verdict === "no-change"
      ? strip.map((part) => ({ ...part, belief: 0 }))
      : strip;
  /** @param {StripPart} part */
  const toneOf = ({ commit, found }) => {
    const change = report?.changes?.find(({ commits }) => commits.includes(commit));
    if (change) return KINDS[change.cause === "layout" ? change.cause : change.direction].tone;
    return !!found && "worse";
  };
  // An even belief stays low, so that one sees it gather.
  const tallest = Math.max(4 / parts.length, ...parts.map(({ belief }) => belief));
  const columns = parts.map((part) => column(part, Math.min(1, tallest), toneOf(part)));
  const likely = parts
    .filter(({ belief }) => belief >= LIKELY)
    .sort((a, b) => b.belief - a.belief)
    .slice(0, LIKELIEST);
  const lines = likely.map(({ commit, subject, belief, count: commits }) =>
    h(
      "p",
      {},
      h("strong", {}, share(belief)),
      commits > 1 ? ` among ${commits} commits around ` : " ",
      commitLink(project, commit),
      " ",
      subject,
    ),
  );
  const total = count(
    strip.reduce((sum, part) => sum + part.count, -1),
    "commit",
  );
  const keys = Object.entries(STATES)
    .filter(([name]) => strip.some((part) => part.state === name))
    .map(([, { sign, name }]) => `${sign} ${name}`);
  const legend = [
    parts.some(({ belief }) => belief) && "A bar is the chance that the change is there",
    columns.some((one) => one.matches(".found")) && "▲ a change",
    ...keys,
  ];
  return card(
    ["Search", benchmark && muted(` · ${benchmark}`)],
    searching &&
      h(
        "ol",
        { class: "phases" },
        PHASES.map(([id, name]) => h("li", { "aria-current": id === phase && "step" }, name)),
      ),
    h(
      "div",
      {
        class: "strip",
        role: "img",
        "aria-label": `${total}, oldest first, and how likely each is the cause`,
      },
      columns,
    ),
    h("div", { class: "scale" }, code(short(older)), h("span", {}, total), code(short(newer))),
    h(
      "p",
      { class: "legend" },
      legend.map((text) => text && h("span", {}, text)),
    ),
    lines.length > 0 && h("div", {}, lines),
  );
}
