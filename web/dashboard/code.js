// Code that changed: disassembly side by side, and the source diff.

import { card, code, h, muted, note } from "./dom.js";
import { count, share } from "./format.js";

/** @type {Record<string, string[]>} */
const SIGNS = { removed: ["−", ""], added: ["", "+"], changed: ["~", "~"] };
/** Less of the samples than this is not worth a figure. */
const WARM = 0.005;
/** Longer diffs start folded. */
const UNFOLDED_LINES = 60;

/** @param {Instruction | null} instruction @param {string} sign @param {number} total the side's samples */
function instructionCells(instruction, sign, total) {
  if (!instruction) return [h("td", { class: "absent" }), h("td", { class: "absent" })];
  const { address, text, samples = 0, file, line, mark } = instruction;
  const part = total ? samples / total : 0;
  const title = file ? `${address} ${file}:${line}` : address;
  return [
    h(
      "td",
      { class: "heat", style: `--heat: ${Math.min(100, Math.round(part * 200))}%` },
      part >= WARM && share(part),
    ),
    h(
      "td",
      { class: `${sign && "differs"} ${mark ? "marked" : ""}`, title },
      h("i", {}, sign),
      text,
      mark && h("mark", {}, `◀ ${mark}`),
    ),
  ];
}

/** @param {Listing} listing @param {number[]} totals */
function listingTable({ rows }, totals) {
  const body = rows.map(({ status, skipped = 0, label, sides = [null, null] }) => {
    if (status === "gap")
      return h(
        "tr",
        { class: "gap" },
        h("td", { colspan: 4 }, `⋯ ${count(skipped, "cold instruction")}`),
      );
    const cells = sides.map((instruction, side) =>
      instructionCells(instruction, SIGNS[status]?.[side] ?? "", totals[side]),
    );
    return [
      label &&
        h(
          "tr",
          { class: "label" },
          [0, 1].map(() => h("td", { colspan: 2 }, `${label}:`)),
        ),
      h("tr", {}, cells),
    ];
  });
  const head = h(
    "tr",
    {},
    ["Before", "After"].map((name) => [h("th", { class: "heat" }, "Time"), h("th", {}, name)]),
  );
  return h(
    "div",
    { class: "scroll listing", tabindex: 0 },
    h("table", {}, h("thead", {}, head), h("tbody", {}, body)),
  );
}

/** Scrolls a listing to the first instruction at fault, as it opens. @param {{currentTarget: HTMLElement}} event */
function showMark({ currentTarget }) {
  const [box, marked] = [
    currentTarget.querySelector(".listing"),
    currentTarget.querySelector(".marked"),
  ];
  if (!box || !marked) return;
  const [inner, outer] = [marked.getBoundingClientRect(), box.getBoundingClientRect()];
  box.scrollBy(Math.max(0, inner.right - outer.right), inner.top - outer.top - outer.height / 2);
}

/** @param {Explanation} explanation */
export function disassemblyCard({ disassembly = [], profile }) {
  const listings = disassembly.map((listing, index) =>
    h(
      "details",
      { open: index === 0, ontoggle: showMark },
      h("summary", {}, code(listing.function), listing.module && muted(` in ${listing.module}`)),
      listingTable(listing, profile?.samples ?? [0, 0]),
    ),
  );
  return listings.length > 0 && card("Disassembly", "◀ marks an instruction at fault", listings);
}

/** @param {Diff["files"][number]["hunks"][number]} hunk */
function hunkRows({ old_start: oldStart, new_start: newStart, function: within, text }) {
  const numbers = [oldStart, newStart];
  const rows = text
    .replace(/\n$/, "")
    .split("\n")
    .map((line) => {
      const sides = [" -".includes(line[0]), " +".includes(line[0])];
      const cells = sides.map((has, side) => h("td", { class: "number" }, has && numbers[side]++));
      return h(
        "tr",
        { class: line[0] === "+" ? "plus" : line[0] === "-" && "minus" },
        cells,
        h("td", {}, line),
      );
    });
  return [h("tr", { class: "gap" }, h("td", { colspan: 3 }, `⋯ ${within}`)), rows];
}

/** The files that reach the changed functions come first, unfolded. @param {Diff | Error} diff @param {Explanation | undefined} explanation */
export function diffCard(diff, explanation) {
  if (diff instanceof Error) return card("Source diff", null, note(diff.message));
  const hunks = explanation?.hunks ?? [];
  /** @param {{path: string}} file */
  const reached = ({ path }) => [
    ...new Set(
      hunks.filter(({ file }) => file === path).flatMap(({ functions }) => functions ?? []),
    ),
  ];
  const length = diff.files
    .flatMap((file) => file.hunks)
    .reduce((sum, { text }) => sum + text.split("\n").length, 0);
  const files = diff.files
    .toSorted((a, b) => reached(b).length - reached(a).length)
    .map((file, index) => {
      const functions = reached(file);
      const renamed = file.old_path && file.old_path !== file.path;
      const body = file.hunks.length
        ? h(
            "div",
            { class: "scroll listing", tabindex: 0 },
            h("table", {}, h("tbody", {}, file.hunks.map(hunkRows))),
          )
        : note(
            file.truncated
              ? "The diff is too long to show this file. See it with git show."
              : "No text changed.",
          );
      const reach =
        functions.length > 0 &&
        muted(
          ` reaches ${functions.slice(0, 3).join(", ")}${functions.length > 3 ? " and more" : ""}`,
        );
      const open = functions.length > 0 || index === 0 || length <= UNFOLDED_LINES;
      return h(
        "details",
        { open },
        h("summary", {}, code(renamed && `${file.old_path} → `, file.path), reach),
        body,
      );
    });
  const left = diff.file_count > files.length ? `the first ${files.length} of ` : "";
  return card(
    "Source diff",
    `${left}${count(diff.file_count, "file")}`,
    files.length ? files : note("The two revisions have the same files."),
  );
}
