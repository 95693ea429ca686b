// A job's samples: both sides of a change, and the pairs of each probe.

import { get } from "./api.js";
import { card, code, h, muted, note, svg, table, toast } from "./dom.js";
import { count, median, percent, quantity, short } from "./format.js";

/** More dots than this only hide each other. */
const DOTS = 150;
const PROBES_SHOWN = 40;

/** Fetches a job's pairs, and later only those that are new. Views do not wait for it. */
export class PairLog {
  /** @type {Pair[]} */ pairs = [];
  partial = false;
  queue = Promise.resolve();
  waiting = 0;

  /** @param {Job} job @param {AbortSignal} signal */
  constructor({ id, kind }, signal) {
    this.id = id;
    this.signal = signal;
    this.most = kind === "track" ? 1000 : 20000; // filling in a history can take millions
  }

  /** Calls `draw` once it has caught up. A later call takes the place of one that waits. @param {() => void} draw */
  update(draw) {
    const turn = ++this.waiting;
    this.queue = this.queue
      .then(async () => {
        if (turn !== this.waiting) return;
        await this.fetchNew();
        draw();
      })
      .catch((error) => void (error.status === 0 || toast(error.message)));
  }

  async fetchNew() {
    if (this.pairs.at(-1)?.samples.length === 1) this.pairs.pop(); // its other side may be in by now
    let cursor = this.pairs.at(-1)?.pair ?? 0;
    while (cursor != null && this.pairs.length < this.most && !this.signal.aborted) {
      const page = await get(`/jobs/${this.id}/pairs`, { cursor });
      this.pairs.push(...page.pairs);
      cursor = page.next;
    }
    this.partial = cursor != null;
  }
}

/** Both sides' values, of the pairs that have them. @param {Pair[]} pairs @param {Measure} measure */
function valuesOf(pairs, { benchmark, source = benchmark, metric }) {
  const name = benchmark.slice(source.length + 1);
  return pairs
    .map(({ samples }) =>
      samples.map(({ figures, status, seconds }) => {
        const own = figures.filter((figure) => figure.metric === metric);
        const figure = own.find((one) => (one.name ?? "") === name) ?? own.find((one) => !one.name);
        return figure?.value ?? (status === "cut" && metric === "time" ? seconds : NaN);
      }),
    )
    .filter(([before, after]) => before > 0 && after > 0);
}

/**
 * Values as dots along a line, with a bar at their median. One past an end is drawn on it.
 * @param {number[]} values @param {number[]} ends @param {number} [zero] where to draw a rule
 */
function dots(values, [from, to], zero) {
  /** @param {number} value */
  const x = (value) =>
    `${(2 + 96 * Math.max(0, Math.min(1, (value - from) / (to - from)))).toFixed(1)}%`;
  /** @param {string} kind @param {number} value */
  const rule = (kind, value) =>
    svg("line", { class: kind, x1: x(value), x2: x(value), y1: "4%", y2: "96%" });
  const spread = values
    .slice(-DOTS)
    .map((value, i) => svg("circle", { cx: x(value), cy: `${25 + ((i * 31) % 50)}%`, r: 3 }));
  return svg(
    "svg",
    { class: "dots", "aria-hidden": "true" },
    zero != null && rule("zero", zero),
    spread,
    values.length > 0 && rule("median", median(values)),
  );
}

/** How far from no change to draw logarithms of ratios, the wildest tenth aside. @param {number[]} logs */
function reach(logs) {
  const sizes = logs.map(Math.abs).sort((a, b) => a - b);
  return Math.max(0.05, 1.25 * (sizes[Math.floor(sizes.length * 0.9)] ?? 0));
}

/** @param {string[]} labels */
const scale = (labels) =>
  h(
    "div",
    { class: "scale" },
    labels.map((label) => h("span", {}, label)),
  );

/** The runs of a change's commit and of its base. @param {Change} change @param {Pair[]} pairs */
export function samplesCard(change, pairs) {
  const commit = change.commits.at(-1);
  const own = pairs.filter(
    ({ benchmark, samples, offset }) =>
      benchmark === (change.source ?? change.benchmark) &&
      samples[1]?.commit === commit &&
      (!change.base || samples[0].commit === change.base) &&
      (change.cause !== "layout" || offset === 0),
  );
  const values = valuesOf(own, change);
  if (values.length === 0) return card("Samples", null, note("They are no longer stored."));
  const all = values.flat();
  const [least, most] = [Math.min(...all), Math.max(...all)];
  const ends = least < most ? [least, most] : [least * 0.95, most * 1.05];
  const logs = values.map(([before, after]) => Math.log(after / before));
  const far = reach(logs);
  const sides = ["Before", "After"].map((name, side) => {
    const column = values.map((pair) => pair[side]);
    const label = h("span", {}, name, " ", h("strong", {}, quantity(median(column), change.unit)));
    return [label, h("div", { class: side ? "after" : "before" }, dots(column, ends))];
  });
  const rose = logs.filter((log) => log > 0).length;
  const fell = logs.filter((log) => log < 0).length;
  return card(
    "Samples",
    `${count(values.length, "pair")}, each run back to back`,
    h(
      "div",
      { class: "samples" },
      sides,
      h("span"),
      scale(ends.map((end) => quantity(end, change.unit))),
      h("span", {}, "Pairs ", h("strong", {}, percent(Math.exp(median(logs))))),
      dots(logs, [-far, far], 0),
      h("span"),
      scale([percent(Math.exp(-far)), "no change", percent(Math.exp(far))]),
    ),
    note(
      `The later revision's ${change.metric} was ${change.ratio > 1 ? `higher in ${rose}` : `lower in ${fell}`} of ${values.length}. Bars mark medians.`,
    ),
  );
}

/** The pairs of each two revisions and benchmark, last measured first. @param {Pair[]} pairs */
function probesOf(pairs) {
  /** @type {Map<string, Pair[]>} */
  const probes = new Map();
  for (const pair of pairs.toReversed().filter(({ samples }) => samples.length === 2)) {
    const key = `${pair.samples[0].commit}${pair.samples[1].commit}${pair.benchmark}`;
    probes.get(key)?.push(pair) ?? probes.set(key, [pair]);
  }
  return [...probes.values()];
}

/** @param {Job} job @param {PairLog} log */
export function probesCard(job, log) {
  const measures = /** @type {Measure[]} */ (
    [job.progress, ...(job.report?.results ?? [])].filter((one) => one?.metric)
  );
  const probes = probesOf(log.pairs);
  const shown = probes.slice(0, PROBES_SHOWN).map((pairs) => {
    const { benchmark } = pairs[0];
    const measure = measures.find((one) => (one.source ?? one.benchmark) === benchmark) ?? {
      benchmark,
      metric: "time",
    };
    return {
      pairs,
      measure,
      logs: valuesOf(pairs.toReversed(), measure).map(([before, after]) =>
        Math.log(after / before),
      ),
    };
  });
  const far = Math.max(
    ...shown.map(({ logs }) => (logs.length ? Math.abs(median(logs)) * 1.4 : 0)),
    reach(shown.flatMap(({ logs }) => logs)),
  );
  const rows = shown.map(({ pairs, measure, logs }) => [
    h("code", { class: "commit" }, pairs[0].samples.map(({ commit }) => short(commit)).join(" → ")),
    [measure.benchmark, measure.metric !== "time" && muted(` ${measure.metric}`)],
    pairs.length,
    logs.length ? percent(Math.exp(median(logs))) : "failed",
    dots(logs, [-far, far], 0),
  ]);
  const limits = [
    probes.length > shown.length && `the last ${shown.length} of ${probes.length}`,
    log.partial && `from the first ${count(log.pairs.length, "pair")}`,
  ];
  return (
    rows.length > 0 &&
    card(
      "Probes",
      limits.filter(Boolean).join(", ") || "Latest first",
      h(
        "div",
        { class: "probes" },
        table(
          [
            "Revisions",
            "Benchmark",
            "Pairs>",
            "Median>",
            `Each pair, ${percent(Math.exp(-far))} to ${percent(Math.exp(far))}`,
          ],
          rows,
        ),
      ),
    )
  );
}

/** The first failure of each benchmark on each revision. @param {Pair[]} pairs */
export function failedRuns(pairs) {
  const failures = pairs.flatMap(({ benchmark, samples }) =>
    samples
      .filter(({ status }) => status === "failed" || status === "timed-out")
      .map((sample) => ({ benchmark, ...sample })),
  );
  return [
    ...new Map(failures.toReversed().map((run) => [run.commit + run.benchmark, run])).values(),
  ]
    .reverse()
    .map((run) =>
      h(
        "details",
        {},
        h("summary", {}, code(short(run.commit)), ` ${run.benchmark}: ${run.failure}`),
        h("pre", { tabindex: 0 }, run.log || "It printed nothing."),
      ),
    );
}
