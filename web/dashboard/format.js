// Numbers and times as people read them.

/** @type {Record<string, [number, string][]>} */
const SCALES = {
  s: [
    [1, " s"],
    [1e-3, " ms"],
    [1e-6, " µs"],
    [1e-9, " ns"],
  ],
  B: [
    [2 ** 30, " GiB"],
    [2 ** 20, " MiB"],
    [2 ** 10, " KiB"],
    [1, " B"],
  ],
};
/** @type {[number, string][]} */
const PREFIXES = [
  [1e12, "T"],
  [1e9, "G"],
  [1e6, "M"],
  [1e3, "k"],
  [1, ""],
];

/** @param {number | null | undefined} value @param {string} unit */
export function quantity(value, unit, digits = 3) {
  if (value == null) return "–";
  if (value === 0) return "0";
  const own = Object.hasOwn(SCALES, unit);
  const scales = own ? SCALES[unit] : PREFIXES;
  const [size, suffix] =
    scales.find(([least]) => Math.abs(value) >= least) ?? scales[scales.length - 1];
  const scaled = value / size;
  const exact = Number.isInteger(value) && size === 1;
  const text =
    exact || Math.abs(scaled) >= 10 ** digits ? Math.round(scaled) : scaled.toPrecision(digits);
  return `${text}${suffix}${unit && !own ? ` ${unit}` : ""}`;
}

/** From here on, a ratio is written as a factor, as on the command line. */
const FACTOR = 2;

/** @param {number} ratio */
const times = (ratio) => `${ratio.toFixed(1)}×`;

/** A ratio as "+3.1%", "−35.5%" or "12.0×". @param {number | null | undefined} ratio */
export function percent(ratio) {
  if (ratio == null || !Number.isFinite(ratio)) return "unbounded";
  if (ratio >= FACTOR) return times(ratio);
  const size = Math.abs(100 * (ratio - 1)).toFixed(1);
  return `${size === "0.0" ? "" : ratio > 1 ? "+" : "−"}${size}%`;
}

/** The same without its sign, to go before "slower" or "faster". @param {number} ratio */
export const magnitude = (ratio) => percent(ratio).replace(/^[+−]/, "");

/** @param {(number | null)[] | undefined} ends */
export function interval(ends) {
  const [low, high] = ends ?? [];
  if (low && high) return [low, high].map(high >= FACTOR ? times : percent).join(" to ");
  if (low) return `at least ${percent(low)}`;
  return high ? `at most ${percent(high)}` : "unbounded";
}

/** A part of a whole. @param {number} part */
export const share = (part) => `${(100 * part).toFixed(part < 0.1 ? 1 : 0)}%`;

/** @param {number} seconds */
export function duration(seconds) {
  const whole = Math.round(seconds);
  if (whole < 60) return `${seconds < 10 ? seconds.toFixed(1) : whole} s`;
  if (whole < 3600) return `${Math.floor(whole / 60)} min ${whole % 60} s`;
  return `${Math.floor(whole / 3600)} h ${Math.floor((whole % 3600) / 60)} min`;
}

/** @param {number} time in seconds since 1970 */
export const date = (time) =>
  new Date(time * 1000).toLocaleDateString("en", { dateStyle: "medium" });

/** @param {number} time in seconds since 1970 */
export function ago(time) {
  const minutes = Math.floor((Date.now() / 1000 - time) / 60);
  if (minutes < 1) return "just now";
  if (minutes < 60) return `${minutes} min ago`;
  return minutes < 24 * 60 ? `${Math.floor(minutes / 60)} h ago` : date(time);
}

/** @param {number} number @param {string} thing */
export const count = (number, thing) =>
  `${number.toLocaleString("en")} ${thing}${number === 1 ? "" : "s"}`;

/** @param {string | undefined} commit */
export const short = (commit) => commit?.slice(0, 8) ?? "?";

/** @param {number[]} values */
export function median(values) {
  const sorted = values.toSorted((a, b) => a - b);
  return (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2;
}
