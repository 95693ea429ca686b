// The frame: picks the view for the address, and keeps the header's controls.

import { ApiError, known, listen, refreshKnown, send } from "./api.js";
import { byId, fill, h, link, note, prose } from "./dom.js";
import { go, Page } from "./page.js";
import { signInAddress } from "./parts.js";

/** Each view's path, the header's link that leads to it, and how to load what draws it. */
/** @type {[RegExp, string, () => Promise<(page: Page) => Promise<import("./dom.js").Child>>][]} */
const VIEWS = [
  [/^\/$/, "/", async () => (await import("./overview.js")).showOverview],
  [/^\/series\/(\d+)$/, "/", async () => (await import("./history.js")).showHistory],
  [/^\/regressions$/, "/regressions", async () => (await import("./lists.js")).showRegressions],
  [
    /^\/regressions\/(\d+)$/,
    "/regressions",
    async () => (await import("./regression.js")).showRegression,
  ],
  [/^\/jobs$/, "/jobs", async () => (await import("./lists.js")).showJobs],
  [/^\/jobs\/(\d+)$/, "/jobs", async () => (await import("./job.js")).showJob],
  [/^\/compare$/, "/compare", async () => (await import("./compare.js")).showCompare],
];

/** The old view stays this long, so that a quick answer does not flash. */
const LOADING_MILLISECONDS = 200;

const main = byId("view");
let leaving = new AbortController();
let shown = "";

/** @param {string} path */
const viewAt = (path) => VIEWS.find(([pattern]) => pattern.test(path));

/** @param {ApiError} error */
function failure(error) {
  const missing = error.status === 404;
  const next =
    error.status === 401
      ? link(signInAddress(), "Sign in")
      : missing
        ? link("/", "Go to the overview")
        : h("button", { onclick: show }, "Try again");
  const title = h("h1", {}, missing ? "Not found" : "This cannot be shown");
  return h(
    "section",
    { class: "card", role: "alert" },
    title,
    note(prose(error.message)),
    h("div", {}, next),
  );
}

function showAccount() {
  const signOut = () => send("DELETE", "/session").then(() => location.reload());
  const signIn = () => location.assign(signInAddress());
  const action = known.signedIn ? signOut : signIn;
  fill(byId("account"), h("button", { onclick: action }, known.signedIn ? "Sign out" : "Sign in"));
}

async function show() {
  leaving.abort();
  const { signal } = (leaving = new AbortController());
  const [pattern, section, load] = viewAt(location.pathname) ?? VIEWS[0];
  const samePath = shown.split("?")[0] === location.pathname;
  const focused = document.activeElement?.getAttribute("aria-label");
  for (const tab of document.querySelectorAll("nav a"))
    tab.setAttribute("aria-current", tab.getAttribute("href") === section ? "page" : "false");

  const loading = () =>
    signal.aborted || fill(main, h("p", { class: "muted", role: "status" }, "Loading…"));
  const timer = setTimeout(loading, LOADING_MILLISECONDS);
  const page = new Page(Number(pattern.exec(location.pathname)?.[1]), signal);
  const view = await Promise.all([load(), refreshKnown()])
    .then(([draw]) => draw(page))
    .catch((error) => {
      if (!(error instanceof ApiError)) reportError(error);
      return failure(error);
    });
  clearTimeout(timer);
  if (signal.aborted) return;

  fill(main, view);
  showAccount();
  if (!samePath) scrollTo(0, 0);
  const again = focused && main.querySelector(`[aria-label="${CSS.escape(focused)}"]`);
  if (shown) (again instanceof HTMLElement ? again : main).focus({ preventScroll: true });
  shown = location.pathname + location.search;
}

/** @param {MouseEvent} event */
function followLink(event) {
  const anchor = event.target instanceof Element && event.target.closest("a");
  if (!anchor || event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return;
  if (anchor.origin !== location.origin || anchor.hash || !viewAt(anchor.pathname)) return;
  event.preventDefault();
  go(anchor.href);
}

const systemIsDark = matchMedia("(prefers-color-scheme: dark)");

/** Shows the chosen theme, or the system's. Choosing the system's own goes back to following it. */
function showTheme() {
  const system = systemIsDark.matches ? "dark" : "light";
  const theme = localStorage.getItem("theme") ?? system;
  const other = theme === "dark" ? "light" : "dark";
  document.documentElement.dataset.theme = theme;
  byId("theme").textContent = other === "dark" ? "Dark" : "Light";
  byId("theme").title = `Switch to the ${other} theme`;
  byId("theme").onclick = () => {
    if (other === system) localStorage.removeItem("theme");
    else localStorage.setItem("theme", other);
    showTheme();
  };
  dispatchEvent(new Event("theme"));
}

systemIsDark.addEventListener("change", showTheme);
addEventListener("click", followLink);
addEventListener(
  "popstate",
  () => (location.hash && shown === location.pathname + location.search) || show(),
);
document.addEventListener("visibilitychange", listen);
showTheme();
listen();
show();
