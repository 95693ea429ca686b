// A change: the sentence that sums it up, and everything that supports it.

import { get } from "./api.js";
import { diffCard, disassemblyCard } from "./code.js";
import {
  card,
  code,
  fill,
  h,
  joined,
  link,
  muted,
  note,
  patch,
  prose,
  table,
  toast,
  warning,
} from "./dom.js";
import { flameGraph } from "./flame.js";
import { date, interval, percent, quantity, share } from "./format.js";
import { samplesCard } from "./pairs.js";
import { changeBadge, commitLink, forgeAddress } from "./parts.js";
import { certainty, effect, hiddenAmong, markdown, why } from "./words.js";

/** @typedef {import("./dom.js").Child} Child */

const FUNCTIONS_SHOWN = 6;
/** A function with less of the time has only a stray sample or two. */
const LEAST_SHARE = 0.005;
/** How far apart the placement check's offsets are. */
const OFFSET_BYTES = 16;

/**
 * Which commit, how much, how sure and why.
 * @param {number} project @param {Change} change @param {boolean} pending it is being explained
 * @param {Child} [opening] what goes before the commit
 */
export function sentence(project, change, pending, opening = hiddenAmong(change)) {
  const commit = commitLink(project, change.commits.at(-1));
  return [
    opening,
    commit,
    " ",
    h("strong", {}, effect(change)),
    ` (${certainty(change)}); ${why(change, pending)}`,
  ];
}

/** The commits that may have made a change. @param {number} project @param {Change} change */
export function suspects(project, { details = [], output_changed: differs }) {
  const lines = details
    .toReversed()
    .map(({ id, subject, author, time }) =>
      h(
        "p",
        {},
        commitLink(project, id),
        " ",
        subject,
        author && muted(` · ${author} · ${date(time)}`),
      ),
    );
  return [
    lines[0],
    lines.length > 1 &&
      h(
        "details",
        {},
        h(
          "summary",
          {},
          "The commits before it could not be measured, and may be the cause as well",
        ),
        lines.slice(1),
      ),
    differs &&
      warning(
        "The benchmark prints something else from this commit on, so it may not be doing the same work.",
      ),
  ];
}

/** @param {number} project @param {Change[]} changes */
export function copyButton(project, changes) {
  const onclick = async () => {
    const text = markdown(changes, (commit) => forgeAddress(project, commit));
    try {
      await navigator.clipboard.writeText(text);
      toast("Copied as Markdown.");
    } catch {
      // Browsers offer the clipboard only over TLS and on loopback.
      const area = h("textarea", { readonly: true, rows: 14, "aria-label": "Markdown" }, text);
      /** @type {HTMLDialogElement} */
      const dialog = h(
        "dialog",
        { onclose: () => dialog.remove() },
        h(
          "form",
          { method: "dialog", class: "fields" },
          "Copy this:",
          area,
          h("button", {}, "Close"),
        ),
      );
      document.body.appendChild(dialog).showModal();
      area.select();
    }
  };
  return h("button", { onclick }, "Copy as Markdown");
}

/** Where there are several, each links to its evidence. @param {import("./page.js").Page} page @param {number} project @param {Change[]} changes @param {Change} chosen */
export function changesCard(page, project, changes, chosen) {
  const rows = changes.map((change, index) => [
    change === chosen
      ? h("strong", {}, change.benchmark, muted(" (shown below)"))
      : link(page.with({ change: index }), change.benchmark),
    commitLink(project, change.commits.at(-1)),
    changeBadge(change),
    interval(change.interval),
    quantity(change.before, change.unit),
    quantity(change.after, change.unit),
  ]);
  return (
    rows.length > 1 &&
    card(
      "Changes",
      "Largest first",
      table(["Benchmark", "Commit", "Change", "95% interval>", "Before>", "After>"], rows),
    )
  );
}

/** @param {Change} change */
function findingsCard({ findings = [] }) {
  const items = findings.map(({ kind, summary, evidence, strength, share: part, sites = [] }) => {
    const rows = sites.map(({ role, side, instruction, file, line, source }) => [
      `${side ? "After" : "Before"}: ${role}`,
      code(instruction),
      file && code(`${file}:${line}`),
      code(source),
    ]);
    const weight = joined([
      strength && `${strength} evidence`,
      part != null && `accounts for ${share(part)} of the change`,
    ]);
    return h(
      "div",
      { class: "finding" },
      h("div", { class: "row" }, h("h3", {}, kind.replaceAll("-", " ")), muted(weight)),
      h("p", {}, summary, " ", muted(evidence)),
      rows.length > 0 && table(["Site", "Instruction", "Line", "Source"], rows),
    );
  });
  return items.length > 0 && card("Why", "Best supported first", items);
}

/** @param {Change} change */
function placementCard({ cause, reason, offset_ratios: ratios = [] }) {
  if (cause === "unchecked")
    return card(
      "Placement check",
      "Not made",
      h(
        "p",
        {},
        "The change may come from where the code lands in memory, and not from the code. ",
        reason && muted(`It was not checked: ${reason}`),
      ),
    );
  const far = Math.max(0.01, ...ratios.map((ratio) => Math.abs(Math.log(ratio ?? 1))));
  const bars = ratios.map((ratio, offset) => {
    const width = (50 * Math.abs(Math.log(ratio ?? 1))) / far;
    const style = `width: ${width}%; margin-left: ${(ratio ?? 1) > 1 ? 50 : 50 - width}%`;
    return [
      h("span", {}, offset ? `Moved ${offset * OFFSET_BYTES} bytes` : "As built"),
      h("div", { class: "track" }, h("div", { style })),
      h("strong", {}, ratio == null ? "–" : percent(ratio)),
    ];
  });
  const meaning =
    cause === "layout"
      ? "The change averages out when both builds are linked at other offsets. It is an accident of placement, and alerts nobody."
      : "The change stays when both builds are linked at other offsets, so it comes from the code.";
  return card(
    "Placement check",
    cause === "layout" ? "◆ Placement only" : "✓ It is the code",
    h("div", { class: "offsets" }, bars),
    note(meaning),
  );
}

/** @param {Explanation} explanation */
function countersCard({ counters = [] }) {
  const rows = counters
    .filter(({ unavailable }) => !unavailable)
    .map(({ name, unit, values, ratio, interval: ends, changed }) => [
      h("span", { class: "word" }, name),
      ...values.map((value) => quantity(value, unit)),
      changed
        ? h("strong", {}, `${ratio > 1 ? "▲" : "▼"} ${percent(ratio)}`)
        : muted(percent(ratio)),
      muted(ends?.some(Boolean) ? interval(ends) : "–"),
    ]);
  const reasons = [...new Set(counters.flatMap(({ unavailable }) => unavailable ?? []))].map(
    (reason) =>
      note(
        `Unavailable: ${counters
          .filter(({ unavailable }) => unavailable === reason)
          .map(({ name }) => name)
          .join(", ")} (${reason}).`,
      ),
  );
  return (
    counters.length > 0 &&
    card(
      "Counters",
      "Medians",
      rows.length > 0 && table(["Counter", "Before>", "After>", "Change>", "95% interval>"], rows),
      reasons,
    )
  );
}

/** @param {Explanation} explanation */
function functionsCard({ profile }) {
  const functions = profile?.functions ?? [];
  /** @param {(typeof functions)[number]} one */
  const longest = ({ seconds }) => Math.max(seconds[0] ?? 0, seconds[1] ?? 0);
  const whole = functions.reduce((sum, one) => sum + longest(one), 0);
  const rows = functions
    .filter((one) => longest(one) >= LEAST_SHARE * whole)
    .slice(0, FUNCTIONS_SHOWN)
    .map(({ name, code: state, seconds }) => {
      const move = (seconds[1] ?? 0) - (seconds[0] ?? 0);
      return [
        code(name),
        `${move < 0 ? "−" : "+"}${quantity(Math.abs(move), "s")}`,
        ...seconds.map((time) => quantity(time, "s")),
        muted(state),
      ];
    });
  return (
    rows.length > 0 &&
    card(
      "Functions",
      "Own time, largest difference first",
      table(["Function", "Change>", "Before>", "After>", "Code"], rows),
    )
  );
}

/** What the benchmark's own commands reported, and what could not be had. @param {Explanation} explanation */
function furtherCards({ operations = [], remarks = {}, limits = [] }) {
  const counts = operations.map(({ name, counts: both }) => [
    code(name),
    ...both.map((number) => quantity(number, "")),
  ]);
  const lines = [
    ...(remarks.removed ?? []).map((line) => `− ${line}\n`),
    ...(remarks.added ?? []).map((line) => `+ ${line}\n`),
  ];
  return [
    counts.length > 0 &&
      card("Operations", null, table(["Operation", "Before>", "After>"], counts)),
    lines.length > 0 && card("Optimizer remarks", null, h("pre", { tabindex: 0 }, lines)),
    limits.length > 0 &&
      card(
        "What could not be had",
        null,
        limits.map(({ what, reason, fix }) =>
          h(
            "p",
            {},
            h("strong", {}, what),
            `: ${reason.replace(/\.$/, "")}. `,
            fix && muted(prose(fix)),
          ),
        ),
      ),
  ];
}

/** The evidence of one change. It has state, such as a zoom, so it is drawn only when it differs. */
export class Evidence {
  element = h("div", { class: "part" });
  samples = h("div", { class: "part" });
  drawn = "";

  /** @param {Change | undefined} change @param {Pair[]} pairs */
  showSamples(change, pairs) {
    if (change && JSON.stringify(change) === this.drawn)
      patch(this.samples, samplesCard(change, pairs));
  }

  /** @param {Change | undefined} change @param {Job | undefined} job which reported it */
  async show(change, job) {
    const text = JSON.stringify(change ?? null);
    if (text === this.drawn) return;
    const index = change ? (job?.report?.changes?.indexOf(change) ?? -1) : -1;
    const diff =
      index >= 0 && (await get(`/jobs/${job?.id}/diff`, { change: index }).catch((error) => error));
    this.drawn = text;
    if (!change) return fill(this.element);
    const explanation = change.explanation ?? {};
    const stacks = explanation.profile?.stacks;
    /** @param {Child[]} cards */
    const beside = (...cards) => cards.some(Boolean) && h("div", { class: "columns" }, cards);
    fill(this.samples, card("Samples", null, note("Loading…")));
    fill(
      this.element,
      findingsCard(change),
      beside(this.samples, placementCard(change)),
      beside(countersCard(explanation), functionsCard(explanation)),
      !!stacks?.length &&
        card("Flame graph", "Callers on top, as wide as the slower side", flameGraph(stacks)),
      disassemblyCard(explanation),
      diff && diffCard(diff, explanation),
      furtherCards(explanation),
    );
  }
}
