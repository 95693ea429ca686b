// A differential flame graph: callers on top, and each function as wide as its time.

import { fill, h } from "./dom.js";
import { percent, quantity } from "./format.js";

/** @typedef {{name: string, seconds: number[], own: number[], width: number, parent?: Frame, callees: Map<string, Frame>}} Frame */

/** Frames narrower than this share of the view are left out, until one zooms in. */
const NARROWEST = 0.004;
/** A frame whose own time moved by less than this share of the whole is not marked. */
const NOTICEABLE = 0.01;

/** @param {string} name @param {Frame} [parent] @returns {Frame} */
const newFrame = (name, parent) => ({
  name,
  parent,
  seconds: [0, 0],
  own: [0, 0],
  width: 0,
  callees: new Map(),
});

/** A stack is as wide as its slower side, so that what vanished shows like what appeared. @param {Profile["stacks"]} stacks */
function grow(stacks) {
  const root = newFrame("all");
  for (const stack of stacks ?? []) {
    const seconds = stack.seconds.map((time) => time ?? 0);
    let frame = root;
    // Recursion is folded, or a function's time would be spread over rows that are out of sight.
    const names = stack.frames.filter((name, depth) => name !== stack.frames[depth - 1]);
    for (const name of [null, ...names]) {
      if (name != null)
        frame =
          frame.callees.get(name) ??
          /** @type {Frame} */ (frame.callees.set(name, newFrame(name, frame)).get(name));
      frame.seconds = frame.seconds.map((time, side) => time + seconds[side]);
      frame.width += Math.max(...seconds);
    }
    frame.own = frame.own.map((time, side) => time + seconds[side]);
  }
  return root;
}

/** @param {Frame} frame */
function describe({ name, seconds: [before, after], own }) {
  const change = before && after ? ` (${percent(after / before)})` : "";
  return `${name}: ${quantity(before, "s")} → ${quantity(after, "s")}${change}, of which in itself ${quantity(own[0], "s")} → ${quantity(own[1], "s")}`;
}

/** @param {Frame} frame @returns {number} */
const largestMove = (frame) =>
  Math.max(Math.abs(frame.own[1] - frame.own[0]), ...[...frame.callees.values()].map(largestMove));

/** @param {Profile["stacks"]} stacks */
export function flameGraph(stacks) {
  const root = grow(stacks);
  const largest = largestMove(root);
  const graph = h("div", { class: "flame" });
  const caption = h(
    "p",
    { class: "muted caption" },
    "Point at a function for its times, or choose it to zoom in. ▲ gained time of its own, and ▼ lost some.",
  );

  /** @param {Frame} frame @param {boolean} chosen */
  const bar = (frame, chosen) => {
    const move = frame.own[1] - frame.own[0];
    const marked = Math.abs(move) >= NOTICEABLE * root.width;
    const tell = () => fill(caption, describe(frame));
    return h(
      "button",
      {
        class: marked && (move > 0 ? "gained" : "lost"),
        style: `--heat: ${Math.round(18 + (42 * Math.abs(move)) / (largest || 1))}%`,
        "aria-label": describe(frame),
        "data-chosen": chosen,
        onpointerenter: tell,
        onfocus: tell,
        onclick: () => zoom(frame).focus(),
      },
      marked && (move > 0 ? "▲ " : "▼ "),
      frame.name,
      marked && ` ${move > 0 ? "+" : "−"}${quantity(Math.abs(move), "s")}`,
    );
  };

  /** @param {Frame} frame @param {Frame} top @param {number} room @returns {HTMLElement} */
  const branch = (frame, top, room) => {
    const callees = [...frame.callees.values()]
      .filter(({ width }) => width >= NARROWEST * top.width)
      .sort((a, b) => b.width - a.width);
    const below = h(
      "div",
      { class: "callees" },
      callees.map((callee) => branch(callee, top, frame.width)),
    );
    return h(
      "div",
      { style: `width: ${(100 * frame.width) / room}%` },
      bar(frame, frame === top),
      below,
    );
  };

  /** @param {Frame} top */
  function zoom(top) {
    const callers = [];
    for (let frame = top.parent; frame; frame = frame.parent) callers.unshift(bar(frame, false));
    fill(graph, callers, branch(top, top, top.width));
    return /** @type {HTMLElement} */ (graph.querySelector("[data-chosen]"));
  }

  zoom(root);
  return [graph, caption];
}
