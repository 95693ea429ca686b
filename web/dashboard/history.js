// A series over its branch: the chart, what a range of it offers, and its changes and segments.

import { address, branchOf, get, getAll } from "./api.js";
import { boundaries, Chart } from "./chart.js";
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
  picker,
  prose,
  table,
} from "./dom.js";
import { count, date, percent, quantity, short } from "./format.js";
import { go } from "./page.js";
import {
  action,
  commitLink,
  KINDS,
  placeOf,
  startJob,
  stepBadge,
  stepLink,
  stepPlace,
} from "./parts.js";

/** @typedef {import("./chart.js").ChartData} ChartData */

/** The largest page of points. */
const POINTS = 1000;
/** Hovering fetches the subjects of this many commits at once. */
const COMMITS = 100;
const UNBUILDABLE_SHOWN = 20;

/** Pages by position need no cursor, so they can be fetched at once. @param {Series} series */
async function loadPoints({ id, first = 0, position: last = -1 }) {
  const starts = Array.from(
    { length: Math.ceil((last - first + 1) / POINTS) },
    (_, page) => first + page * POINTS,
  );
  const pages = await Promise.all(
    starts.map((from) =>
      get(`/series/${id}/points`, { from, to: from + POINTS - 1, limit: POINTS }),
    ),
  );
  const names = ["position", "commit", "value", "low", "high", "placed", "segment"];
  const entries = names.map((name) => [name, pages.flatMap((page) => page.points[name])]);
  return /** @type {Points} */ (Object.fromEntries(entries));
}

/** @param {number} id @returns {Promise<ChartData>} */
async function load(id) {
  /** @type {Series} */
  const series = await get(`/series/${id}`);
  const [points, steps, unbuildable] = await Promise.all([
    loadPoints(series),
    getAll("/changes", "changes", { series: id }),
    getAll(`/branches/${series.branch}/commits`, "commits", {
      unbuildable: true,
      from: series.first,
    }),
  ]);
  return { series, points, steps, unbuildable };
}

/** The box that follows the cursor. @param {number} branch */
function tooltip(branch) {
  const element = h("div", { class: "tooltip", role: "status", hidden: true });
  /** @type {Map<string, Commit>} */
  const commits = new Map();
  /** @type {Map<number, Promise<void>>} */
  const asked = new Map();
  let current = "";

  /** @param {number} position */
  const fetchAround = (position) => {
    const from = Math.floor(position / COMMITS) * COMMITS;
    /** @param {{commits: Commit[]}} page */
    const keep = (page) => page.commits.forEach((commit) => commits.set(commit.id, commit));
    if (!asked.has(from))
      asked.set(
        from,
        get(`/branches/${branch}/commits`, { from, to: from + COMMITS - 1 })
          .then(keep)
          .finally(() => asked.delete(from)),
      );
    return asked.get(from);
  };

  /** @param {ChartData} data @param {number | null} point @param {number} left */
  async function show(data, point, left) {
    element.hidden = point == null;
    if (point == null) return;
    const { points, series } = data;
    const id = (current = points.commit[point]);
    const [value, low, high, placed] = [points.value, points.low, points.high, points.placed].map(
      (column) => (column[point] ? quantity(column[point], series.unit, 4) : null),
    );
    const draw = () => {
      const commit = commits.get(id);
      fill(
        element,
        h("div", {}, h("strong", {}, value ?? 0), low && high && muted(` ${low} to ${high}`)),
        placed && h("div", {}, `${placed} as built, from code placement alone`),
        h("div", {}, code(short(id)), " ", commit?.subject),
        commit && muted(`${commit.author} · ${date(commit.time)}`),
      );
      const room = element.parentElement?.clientWidth ?? 0;
      element.style.left = `${Math.max(0, left > room / 2 ? left - element.offsetWidth - 12 : Math.min(left + 12, room - element.offsetWidth))}px`;
    };
    draw();
    if (commits.has(id)) return;
    await fetchAround(points.position[point])?.catch(() => null); // the id and the value still show
    if (current === id) draw();
  }
  return { element, show };
}

/** What can be done with a selected range. @param {Chart} chart @param {number[] | null} range */
function offer(chart, range) {
  if (!range)
    return note(
      "Drag over a range to bisect it or zoom in. By keyboard: arrows, with Shift to select.",
    );
  const { points, series } = chart.data;
  const [from, to] = range.map((point) => points.position[point]);
  const [older, newer] = range.map((point) => points.commit[point]);
  const branch = branchOf(series.branch);
  const comparable = points.segment[range[0]] === points.segment[range[1]];
  const change = comparable
    ? percent(points.value[range[1]] / points.value[range[0]])
    : "across segments";
  const metric = series.followed ? undefined : series.metric;
  const request = { project: branch?.project, branch: branch?.name, older, newer, metric };
  const zoom = () => {
    chart.selectTo(null);
    chart.zoom([from, to]);
  };
  return h(
    "div",
    { class: "offer spread" },
    h(
      "span",
      {},
      h("strong", {}, count(to - from, "commit")),
      " ",
      code(`${short(older)}..${short(newer)}`),
      ` ${change}`,
    ),
    h(
      "span",
      { class: "row" },
      action(
        "Bisect this range",
        () => startJob({ ...request, kind: "bisect", benchmarks: [series.benchmark] }),
        "primary",
      ),
      h(
        "a",
        { class: "button", href: address("/compare", { ...request, branch: series.branch }) },
        "Compare ends",
      ),
      h("button", { onclick: zoom }, "Zoom to it"),
    ),
  );
}

function legend() {
  const kinds = Object.values(KINDS).map(({ sign, tone, name }) => [
    h("b", { class: tone }, sign),
    ` ${name}`,
  ]);
  const entries = [
    [h("i", { class: "swatch" }), " value and 95% interval"],
    ...kinds,
    [h("b", { class: "layout" }, "○"), " as built"],
    [h("b", { class: "caution" }, "✕"), " does not build"],
  ];
  return h(
    "p",
    { class: "legend" },
    entries.map((entry) => h("span", {}, entry)),
  );
}

/** @param {ChartData} data */
function details(data) {
  const { series, points, steps, unbuildable } = data;
  const project = branchOf(series.branch)?.project;
  const changes = steps
    .toSorted((a, b) => b.newer - a.newer)
    .map((step) => [stepBadge(step), stepPlace(project, step), stepLink(step)]);
  const segments = [0, ...boundaries(data).map(({ point }) => point)].reverse().map((point) => {
    const segment = series.segments?.find(({ id }) => id === points.segment[point]);
    return [
      commitLink(project, points.commit[point]),
      segment?.machine,
      code(short(segment?.toolchain)),
      code(short(segment?.definition)),
    ];
  });
  const broken = unbuildable
    .slice(0, UNBUILDABLE_SHOWN)
    .map((commit) => [
      [commitLink(project, commit.id), " ", commit.subject],
      prose(commit.failure ?? ""),
    ]);
  return [
    card(
      "Changes",
      null,
      steps.length
        ? table(["Change", "Commit", "Evidence"], changes)
        : note("None has been found in this series."),
    ),
    broken.length > 0 &&
      card(
        "Commits that do not build",
        broken.length < unbuildable.length && `the newest of ${unbuildable.length}`,
        table(["Commit", "Failure"], broken),
      ),
    card(
      "Segments",
      "Values compare only within one",
      table(["From", "Machine", "Toolchain", "Definition"], segments),
    ),
  ];
}

/** @param {import("./page.js").Page} page @param {ChartData} data */
function chartCard(page, data) {
  const { from, to } = page.query;
  const box = tooltip(data.series.branch);
  const offered = h("div", { class: "offered", "aria-live": "polite" });
  const reset = h("button", { onclick: () => chart.zoom(null) }, "Show all");
  /** @type {Chart} */
  const chart = new Chart(
    data,
    Number(from) < Number(to) ? [Number(from), Number(to)] : null,
    {
      hover: (point, left) => box.show(chart.data, point, left),
      select: (range) => patch(offered, offer(chart, range)),
      zoom: (span) => {
        reset.disabled = !span;
        page.remember({ from: span?.[0], to: span?.[1] });
      },
    },
    page.signal,
  );
  reset.disabled = !chart.span;
  patch(offered, offer(chart, null));
  const zoomers = h(
    "span",
    { class: "row" },
    h("button", { "aria-label": "Zoom in", onclick: () => chart.zoomBy(0.5) }, "+"),
    h("button", { "aria-label": "Zoom out", onclick: () => chart.zoomBy(2) }, "−"),
    reset,
  );
  const frame = h("div", { class: "frame" }, chart.element, box.element);
  const title = [data.series.metric, muted(` · ${data.series.better} is better`)];
  return { chart, element: card(title, zoomers, frame, offered, legend()) };
}

/** @param {import("./page.js").Page} page */
export async function showHistory(page) {
  /** @type {Series} */
  const series = await get(`/series/${page.id}`);
  page.name(series.benchmark);
  const [top, rest] = [h("div", { class: "part" }), h("div", { class: "part" })];
  /** @type {Chart | undefined} */
  let chart;
  const draw = async () => {
    const data = await load(page.id);
    if (data.points.position.length === 0) {
      if (chart) return go(page.with({})); // a force push took its commits away
      return fill(
        top,
        card(
          "No points",
          null,
          note(
            "Nothing is measured on this branch now. Push to it, or run ",
            code("perfbisect track RANGE"),
            ".",
          ),
        ),
      );
    }
    if (chart) chart.update(data);
    else {
      const made = chartCard(page, data);
      chart = made.chart;
      fill(top, made.element);
    }
    patch(rest, details(data));
  };
  /** @type {[Series[], unknown]} */
  const [metrics] = await Promise.all([
    getAll("/series", "series", { branch: series.branch, benchmark: series.benchmark }),
    page.follow([`branch ${series.branch}`], draw),
  ]);
  const place = link(
    address("/", { branch: series.branch }),
    placeOf(branchOf(series.branch)?.project, series.branch),
  );
  const choose = picker(
    "Metric",
    metrics.map(({ id, metric, imported }) => [id, imported ? `${metric} (imported)` : metric]),
    page.id,
    (id) => go(address(`/series/${id}`, page.query)),
  );
  const title = h("div", {}, h("h1", {}, series.benchmark), muted(joined([place, series.machine])));
  return [h("div", { class: "spread" }, title, choose), top, rest];
}
