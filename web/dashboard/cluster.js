// The Slurm nodes, and the daemon's jobs on them.

import { get } from "./api.js";
import { card, h, joined, muted, note, patch, table, warning } from "./dom.js";
import { count } from "./format.js";
import { badge } from "./parts.js";

/** Slurm sends no events, so it is asked this often while the page is in sight. */
const REFRESH_MILLISECONDS = 4000;

/** A star after the state says that the node does not answer. @param {string} state */
function nodeBadge(state) {
  const name = state.replace("*", ", not answering");
  if (/down|drain|fail|unknown|\*/.test(state)) return badge({ sign: "✕", tone: "worse", name });
  if (state.startsWith("idle")) return badge({ sign: "○", tone: "muted", name });
  return badge({ sign: "●", tone: "accent", name });
}

/** @param {Cluster} cluster */
function clusterCard({ problem, nodes, jobs }) {
  // Slurm lists a node once for each of its partitions.
  const distinct = [...new Map(nodes.map((node) => [node.name, node])).values()];
  const rows = distinct.map(({ name, state, cpus, features }) => [
    [h("strong", {}, name), " ", muted(joined([`${cpus} CPUs`, features]))],
    nodeBadge(state),
    jobs
      .filter(({ node }) => node === name)
      .map(({ id, time }) => h("div", {}, `#${id}`, muted(` for ${time}`))),
  ]);
  const waiting = jobs.filter(({ node }) => !node);
  const reasons = [...new Set(waiting.map(({ reason }) => reason))].join(", ");
  return card(
    "Nodes",
    !problem && `${count(rows.length, "node")} · ${count(jobs.length, "Slurm job")}`,
    problem
      ? warning(problem)
      : rows.length
        ? h(
            "div",
            { class: "scroll nodes", tabindex: 0 },
            table(["Node", "State", "Slurm jobs"], rows),
          )
        : note("The partition has no nodes. Check its name in daemon.yml."),
    waiting.length > 0 && note(`${count(waiting.length, "job")} waiting for a node: ${reasons}.`),
  );
}

/**
 * Stays empty where the daemon uses no cluster. It fills in by itself, so that a slow controller
 * holds up nothing else.
 * @param {import("./page.js").Page} page
 */
export function clusterPart({ signal }) {
  const part = h("div", { class: "part" });
  const refresh = async () => {
    if (signal.aborted) return;
    /** @type {Cluster | null} */
    const cluster = document.hidden ? null : await get("/cluster").catch(() => null);
    if (cluster?.configured === false) return;
    if (cluster) patch(part, clusterCard(cluster));
    setTimeout(refresh, REFRESH_MILLISECONDS);
  };
  refresh();
  return part;
}
