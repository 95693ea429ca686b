// The history chart: a series with its intervals and markers, worked by pointer, touch or keys.

import { h } from "./dom.js";
import { percent, quantity, short } from "./format.js";
import { KINDS } from "./parts.js";

/**
 * @typedef {object} ChartData
 * @property {Series} series
 * @property {Points} points
 * @property {Step[]} steps
 * @property {Commit[]} unbuildable
 *
 * @typedef {object} ChartListener Points are named by their index.
 * @property {(point: number | null, left: number) => void} hover
 * @property {(range: number[] | null) => void} select
 * @property {(span: number[] | null) => void} zoom
 */

const HEIGHT = 360;
const FONT_PIXELS = 12;
const FONT = "system-ui, sans-serif";
/** The value axis spans at least this much either way, so that noise does not look like news. */
const LEAST_SPREAD = 0.03;
/** Room for a commit's id under the axis. */
const LABEL_PIXELS = 90;

/** The index of the entry of ascending `values` nearest to `x`. @param {number[]} values @param {number} x */
export function nearest(values, x) {
  let [low, high] = [0, values.length - 1];
  while (high - low > 1) {
    const middle = (low + high) >> 1;
    if (values[middle] < x) low = middle;
    else high = middle;
  }
  return x - values[low] <= values[high] - x ? low : high;
}

/** Where one segment gives way to another, and why. @param {ChartData} data */
export function boundaries({ series, points }) {
  /** @param {number} point */
  const segmentAt = (point) => series.segments?.find(({ id }) => id === points.segment[point]);
  return points.segment.flatMap((segment, point) => {
    if (point === 0 || segment === points.segment[point - 1]) return [];
    const [before, after] = [segmentAt(point - 1), segmentAt(point)];
    const what =
      before?.machine !== after?.machine
        ? "machine"
        : before?.toolchain !== after?.toolchain
          ? "toolchain"
          : "definition";
    return [
      { point, x: (points.position[point - 1] + points.position[point]) / 2, label: `new ${what}` },
    ];
  });
}

/** uPlot's columns, with a gap between segments. @param {ChartData} data @returns {import("uplot").AlignedData} */
function columns(data) {
  const { position, value, low, high, placed } = data.points;
  const xs = [...position];
  /** @type {(number | null)[][]} */
  const ys = [
    high.map((end, i) => end ?? value[i]),
    low.map((end, i) => end || value[i]),
    [...value],
    [...placed],
  ];
  for (const { point, x } of boundaries(data).reverse()) {
    xs.splice(point, 0, x);
    ys.forEach((column) => column.splice(point, 0, null));
  }
  return [xs, ...ys];
}

/** @param {unknown} _plot @param {number} least @param {number} most @returns {[number, number]} */
function valueRange(_plot, least, most) {
  const middle = (least + most) / 2;
  const half = Math.max((most - least) * 0.62, Math.abs(middle) * LEAST_SPREAD) || 1;
  return [least >= 0 ? Math.max(0, middle - half) : middle - half, middle + half];
}

export class Chart {
  /** @type {number | null} */ point = null;
  /** @type {number | null} */ anchor = null;
  /** @type {number[] | null} */ range = null;
  /** @type {Record<string, string>} */ colors = {};

  /**
   * @param {ChartData} data @param {number[] | null} span the positions to zoom to
   * @param {ChartListener} listener @param {AbortSignal} signal
   */
  constructor(data, span, listener, signal) {
    this.data = data;
    this.span = span;
    this.listener = listener;
    this.element = h("div", {
      class: "chart",
      tabindex: 0,
      role: "application",
      "aria-label":
        "History chart. Arrow keys move, with Shift they select, and plus and minus zoom.",
      onkeydown: (event) => this.press(event),
      onblur: () => this.hover(null),
    });
    this.readColors();
    this.plot = new uPlot(this.options(), columns(data), this.element);
    this.watchPointer();
    const resizer = new ResizeObserver(() => {
      if (this.element.clientWidth)
        this.plot.setSize({ width: this.element.clientWidth, height: HEIGHT });
    });
    resizer.observe(this.element);
    const recolor = () => {
      this.readColors();
      this.plot.redraw(false, true);
    };
    addEventListener("theme", recolor, { signal });
    signal.addEventListener("abort", () => {
      resizer.disconnect();
      this.plot.destroy();
    });
  }

  /** A canvas knows no style sheet, so the theme's colors are read off an element. */
  readColors() {
    const probe = document.body.appendChild(h("i"));
    for (const name of [
      "accent",
      "muted",
      "rule",
      "card",
      "worse",
      "better",
      "caution",
      "layout",
    ]) {
      probe.style.color = `var(--${name})`;
      this.colors[name] = getComputedStyle(probe).color;
    }
    probe.remove();
  }

  /** @returns {import("uplot").Options} */
  options() {
    /** @param {string} name */
    const color = (name) => () => this.colors[name];
    const grid = { stroke: color("rule"), width: 1 };
    const axis = { stroke: color("muted"), font: `${FONT_PIXELS}px ${FONT}`, grid, ticks: grid };
    const edge = { width: 0, points: { show: false } };
    /** @param {number} x */
    const commitAt = (x) => short(this.data.points.commit[nearest(this.data.points.position, x)]);
    return {
      width: Math.min(document.body.clientWidth, 1200),
      height: HEIGHT,
      padding: [22, 30, 0, 0],
      legend: { show: false },
      cursor: {
        y: false,
        drag: { x: false, y: false },
        points: { show: false },
        bind: { dblclick: () => null },
      },
      scales: { x: { time: false, range: () => this.visible() }, y: { range: valueRange } },
      axes: [
        {
          ...axis,
          size: 34,
          grid: { show: false },
          splits: () => this.ticks(),
          values: (_, xs) => xs.map(commitAt),
        },
        {
          ...axis,
          size: 72,
          values: (_, ys) => ys.map((y) => quantity(y, this.data.series.unit, 4)),
        },
      ],
      series: [
        {},
        edge,
        edge,
        {
          stroke: color("accent"),
          width: 1.75,
          points: { size: 6, space: 8, fill: color("accent") },
        },
        {
          stroke: color("layout"),
          paths: () => null,
          points: { show: true, size: 7, fill: color("card") },
        },
      ],
      bands: [{ series: [1, 2], fill: () => this.colors.accent.replace(")", ", 0.2)") }],
      hooks: { draw: [(plot) => this.drawMarkers(plot)] },
    };
  }

  /** The positions at the chart's edges. @returns {[number, number]} */
  visible() {
    const { position } = this.data.points;
    const last = Math.max(
      position[position.length - 1],
      this.data.unbuildable[0]?.position ?? -Infinity,
    );
    const [from, to] = this.span ?? [position[0], last];
    const margin = Math.max(0.4, (to - from) * 0.01);
    return [from - margin, to + margin];
  }

  /** Measured commits, far enough apart to be named. */
  ticks() {
    const [from, to] = this.visible();
    const gap =
      (((to - from) * LABEL_PIXELS) / (this.element.clientWidth || document.body.clientWidth)) *
      1.3;
    let last = -Infinity;
    return this.data.points.position.filter(
      (x) => x >= from && x <= to && x - last >= gap && ((last = x), true),
    );
  }

  /** @param {import("uplot")} plot */
  drawMarkers(plot) {
    const { ctx, bbox } = plot;
    const scale = uPlot.pxRatio;
    const [from, to] = this.visible();
    const steps = this.data.steps.map(({ kind, newer, ratio }) => ({
      x: newer,
      label: `${KINDS[kind].sign} ${percent(ratio)}`,
      tone: KINDS[kind].tone,
      dash: [5, 4],
    }));
    const segments = boundaries(this.data).map((boundary) => ({
      ...boundary,
      tone: "muted",
      dash: [1, 3],
    }));
    ctx.save();
    Object.assign(ctx, {
      font: `600 ${FONT_PIXELS * scale}px ${FONT}`,
      textAlign: "center",
      textBaseline: "bottom",
    });
    ctx.lineWidth = scale;
    let taken = -Infinity;
    for (const { x, label, tone, dash } of [...steps, ...segments].sort((a, b) => a.x - b.x)) {
      if (x < from || x > to) continue;
      const left = Math.round(plot.valToPos(x, "x", true)) + 0.5;
      ctx.fillStyle = ctx.strokeStyle = this.colors[tone];
      ctx.setLineDash(dash.map((length) => length * scale));
      ctx.stroke(new Path2D(`M${left} ${bbox.top}v${bbox.height}`));
      const half = ctx.measureText(label).width / 2 + 4 * scale;
      if (left - half < taken) continue;
      ctx.fillText(label, left, bbox.top - 3 * scale);
      taken = left + half;
    }
    ctx.fillStyle = this.colors.caution;
    for (const { position = 0 } of this.data.unbuildable)
      if (position >= from && position <= to)
        ctx.fillText("✕", plot.valToPos(position, "x", true), bbox.top + bbox.height);
    ctx.restore();
    this.drawRange(plot);
  }

  /** @param {import("uplot")} plot */
  drawRange(plot) {
    const width = plot.bbox.width / uPlot.pxRatio;
    const [left, right] = (this.range ?? [0, 0]).map((point) =>
      Math.max(0, Math.min(width, plot.valToPos(this.data.points.position[point], "x"))),
    );
    plot.setSelect(
      { left, width: right - left, top: 0, height: plot.bbox.height / uPlot.pxRatio },
      false,
    );
  }

  /** Takes new data, and keeps to the same commits. @param {ChartData} data */
  update(data) {
    /** @param {number} point */
    const moved = (point) => nearest(data.points.position, this.data.points.position[point]);
    if (this.range) this.range = [moved(this.range[0]), moved(this.range[1])];
    if (this.anchor != null) this.anchor = moved(this.anchor);
    if (this.point != null) this.point = moved(this.point);
    this.data = data;
    this.plot.setData(columns(data));
  }

  /** @param {number[] | null} span */
  zoom(span) {
    const { position } = this.data.points;
    const [first, last] = [position[0], position[position.length - 1]];
    const whole = !span || (span[0] <= first && span[1] >= last);
    this.span = whole
      ? null
      : [Math.max(first, Math.floor(span[0])), Math.min(last, Math.ceil(span[1]))];
    const [min, max] = this.visible();
    this.plot.setScale("x", { min, max });
    this.listener.zoom(this.span);
  }

  /** Zooms around the point under the cursor, or the middle. @param {number} factor below 1 zooms in */
  zoomBy(factor) {
    const [from, to] = this.visible();
    const centre = this.point == null ? (from + to) / 2 : this.data.points.position[this.point];
    this.zoom([
      centre - Math.max(1, (centre - from) * factor),
      centre + Math.max(1, (to - centre) * factor),
    ]);
  }

  /** @param {number | null} point */
  hover(point) {
    this.point = point;
    const left = point == null ? -10 : this.plot.valToPos(this.data.points.position[point], "x");
    this.plot.setCursor({ left, top: 10 });
    this.listener.hover(point, left + this.plot.over.offsetLeft);
  }

  /** Selects from the anchor to `point`; null selects nothing. @param {number | null} point */
  selectTo(point) {
    const { anchor } = this;
    const empty = point == null || anchor == null || point === anchor;
    this.range = empty ? null : [Math.min(anchor, point), Math.max(anchor, point)];
    this.drawRange(this.plot);
    this.listener.select(this.range);
  }

  watchPointer() {
    const { over } = this.plot;
    /** @param {MouseEvent} event */
    const pointAt = (event) =>
      nearest(
        this.data.points.position,
        this.plot.posToVal(event.clientX - over.getBoundingClientRect().left, "x"),
      );
    over.onpointerdown = (event) => {
      over.setPointerCapture(event.pointerId);
      this.hover((this.anchor = pointAt(event)));
      this.selectTo(null);
    };
    over.onpointermove = (event) => {
      this.hover(pointAt(event));
      if (over.hasPointerCapture(event.pointerId)) this.selectTo(this.point);
    };
    over.onpointerleave = (event) => event.pointerType === "touch" || this.hover(null);
    over.ondblclick = () => this.zoom(null);
    over.onwheel = (event) => {
      if (!event.ctrlKey) return; // also what a pinch on a touchpad sends
      event.preventDefault();
      this.zoomBy(event.deltaY < 0 ? 0.7 : 1.4);
    };
  }

  /** @param {number} target @param {boolean} selecting */
  moveTo(target, selecting) {
    const { position } = this.data.points;
    const point = Math.max(0, Math.min(position.length - 1, target));
    if (!selecting || this.anchor == null) this.anchor = selecting ? (this.point ?? point) : point;
    const x = position[point];
    const [from, to] = this.span ?? [x, x];
    const shift = Math.min(0, x - from) + Math.max(0, x - to);
    if (shift) this.plot.batch(() => this.zoom([from + shift, to + shift]));
    this.hover(point);
    this.selectTo(selecting ? point : null);
  }

  /** @param {KeyboardEvent} event */
  press(event) {
    const { position } = this.data.points;
    const at = this.point ?? nearest(position, this.visible()[1]);
    const leap = Math.ceil(position.length / 20);
    /** @type {Record<string, number>} */
    const targets = {
      ArrowLeft: at - 1,
      ArrowRight: at + 1,
      PageUp: at - leap,
      PageDown: at + leap,
      Home: 0,
      End: Infinity,
    };
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    if (event.key in targets) this.moveTo(targets[event.key], event.shiftKey);
    else if (event.key === "+" || event.key === "=") this.zoomBy(0.5);
    else if (event.key === "-") this.zoomBy(2);
    else if (event.key === "Escape") this.selectTo(null);
    else return;
    event.preventDefault();
  }
}
