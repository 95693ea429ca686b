// The API's answers, as far as the dashboard reads them, for its JSDoc. openapi.json and
// docs/explain-json.md say what they mean. A pair holds the earlier revision's value first.

declare const uPlot: typeof import("uplot");

type Both<T> = [T, T];
type Ends = (number | null)[];

interface Project { id: number; name: string; web_url?: string; problem?: string }

interface Cluster {
  configured: boolean; problem?: string;
  nodes: { name: string; state: string; cpus: string; features: string }[];
  jobs: { id: string; state: string; node: string; time: string; reason: string }[];
}

interface Branch {
  id: number; project: number; name: string; default: boolean; deleted: boolean;
  tip?: string; problem?: string; benchmarks?: string[]; machines?: string[];
}

interface Commit {
  id: string; subject: string; author: string; time: number; position?: number; failure?: string;
}

interface Series {
  id: number; branch: number; benchmark: string; metric: string; unit: string; better: string;
  followed: boolean; imported: boolean; recent: number[];
  machine?: string; first?: number; position?: number; value?: number;
  segments?: { id: number; machine: string; toolchain: string; definition: string }[];
}

interface Points {
  position: number[]; commit: string[]; value: number[]; segment: number[];
  low: Ends; high: Ends; placed: Ends;
}

interface Step {
  id: number; series: number; benchmark: string; kind: string; ratio: number; fixed: boolean;
  older: number; newer: number; commit: string; subject: string; job?: number; regression?: number;
}

interface Regression {
  id: number; project: number; branch: number; state: string; benchmark: string; ratio: number;
  older: string; newer: string; created: number;
  culprit?: string; subject?: string; author?: string; changes?: Change[];
  job?: number; fixed_by?: string; note?: string;
  series?: { id: number; branch: number; benchmark: string; ratio: number }[];
}

interface Job {
  id: number; project: number; kind: string; state: string; daemon: boolean; priority: number;
  seconds: number; created: number; updated: number;
  branch?: string; older?: string; newer?: string; error?: string; verdict?: string; change?: Change;
  step?: string; candidates?: number; seconds_left?: number; progress?: Progress; report?: JobReport;
}

/** Which figure of which process's samples is followed. */
interface Measure { benchmark: string; metric: string; source?: string }

interface Progress extends Partial<Measure> { phase?: string; strip?: StripPart[] }
interface StripPart {
  commit: string; subject?: string; count: number; belief: number; state: string; found?: boolean;
}

interface JobReport {
  verdict: string; changes?: Change[]; results?: Estimate[]; notes?: string[]; threshold?: number;
  drift?: (Estimate & { from: string; to: string })[];
  remaining?: { first: string; last: string; count: number };
  cost?: { builds: number; runs: number; seconds: number };
}

interface Estimate extends Measure {
  unit: string; direction: string; ratio: number; interval: Ends;
  pairs?: number; censored?: boolean; verdict?: string; cause?: string;
  before?: number; after?: number; identical?: boolean; error?: string;
}

interface Change extends Estimate {
  commits: string[]; base?: string; details?: Commit[];
  reason?: string; offset_ratios?: Ends; output_changed?: boolean;
  findings?: Finding[]; explanation?: Explanation;
}

interface Finding {
  kind: string; summary: string; evidence?: string; strength?: string; share?: number | null;
  sites?: { role: string; side: number; instruction: string; file?: string; line?: number; source?: string }[];
}

interface Explanation {
  counters?: Counter[]; profile?: Profile; disassembly?: Listing[];
  hunks?: { file: string; text: string; functions?: string[] }[];
  remarks?: { removed?: string[]; added?: string[] };
  operations?: { name: string; counts: Both<number> }[];
  limits?: { what: string; reason: string; fix?: string }[];
}

interface Counter {
  name: string; unit: string; values: Both<number>; ratio: number; interval: Ends; changed: boolean;
  unavailable?: string;
}

interface Profile {
  samples: Both<number>;
  functions?: { name: string; file?: string; code?: string; seconds: Both<number | null> }[];
  stacks?: { frames: string[]; seconds: Both<number | null> }[];
}

interface Instruction {
  address: string; text: string; samples?: number; file?: string; line?: number; mark?: string;
}

interface Listing {
  function: string; module?: string;
  rows: { status: string; skipped?: number; label?: string; sides?: Both<Instruction | null> }[];
}

interface Pair {
  pair: number; benchmark: string; purpose: string; offset: number;
  samples: {
    commit: string; status: string; seconds: number; failure?: string; log?: string;
    figures: { name?: string; metric: string; value: number }[];
  }[];
}

interface Build { commit: string; offset: number; cached: boolean; seconds: number; failure?: string }

interface Diff {
  file_count: number;
  files: {
    path: string; old_path?: string; truncated: boolean;
    hunks: { old_start: number; new_start: number; function: string; text: string }[];
  }[];
}
