// The checks of the dashboard, on the history that dashboard.bats draws.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";

const { SLOW: slow, BROKEN: broken } = process.env;
const SUBJECT = "Spin <script>alert(3)</script> *more*";
const SYMBOL = "<img src=x onerror=alert(1)>";

let url, token, context, page, complaints;

async function api(path, data) {
  const headers = { Authorization: `Bearer ${token}` };
  return (
    await context.request.fetch(`/api/v1/${path}`, { method: data ? "POST" : "GET", headers, data })
  ).json();
}

const button = (name) => page.getByRole("button", { name, exact: true });
const card = (title) =>
  page.locator("section", { has: page.getByRole("heading", { name: new RegExp(`^${title}`) }) });
const shows = (place, text) => place.filter({ hasText: text }).first().waitFor();
const seriesOf = async (name) => (await api(`series?followed=1&benchmark=${name}`)).series[0];

/** The browser itself reports each refused request in the console. */
function expectRefusals(status) {
  const others = complaints.filter((text) => !text.includes(`status of ${status}`));
  complaints.splice(0, Infinity, ...others);
}

async function assertNoMarkup() {
  assert.equal(
    await page.locator("main :is(img, script), main b:text('main'), main i:text('idle')").count(),
    0,
  );
}

const checks = {
  async signIn() {
    await context.clearCookies();
    await page.goto("/jobs?kind=bisect");
    await page.getByLabel("Token").fill("wrong");
    await button("Sign in").click();
    await shows(page.getByRole("alert"), "not this daemon's token");
    await page.getByLabel("Token").fill(token);
    await page.keyboard.press("Enter");
    await shows(page.locator(".entries"), "Bisection");
    assert.equal(page.url(), `${url}/jobs?kind=bisect`);
    assert.equal(await page.locator(".entries li", { hasText: "Tracking" }).count(), 0);
    await button("Sign out").click();
    await page.getByLabel("Token").waitFor();
    expectRefusals(401);
  },

  async overview() {
    await page.goto("/");
    await shows(page.locator("h1"), "1 open regression");
    await shows(card("Regressions"), SUBJECT);
    await shows(card("Jobs"), "idle");
    assert.equal(await card("Nodes").count(), 0);
    assert.equal(await page.locator(".tile").count(), 503);
    assert.deepEqual(await card(".* / <b>main</b>").locator(".tile .name").allTextContents(), [
      "loop",
      "<i>idle",
    ]);
    await assertNoMarkup();
    await page.getByRole("combobox", { name: "Project" }).selectOption("wide");
    await shows(page.locator("h1"), "No open regressions");
    await page.getByLabel("Filter benchmarks").fill("WIDE-49");
    assert.equal(await page.locator(".tile").count(), 10);
    await page.reload();
    await page.getByRole("link", { name: "wide-495" }).click();
    await shows(page.locator("h1"), "wide-495");
    await page.goBack();
    await shows(card("wide"), "10 benchmarks");
  },

  async regression() {
    await page.goto("/regressions");
    await page.getByRole("link", { name: "loop" }).click();
    await shows(
      page.locator("h1"),
      new RegExp(`^${slow.slice(0, 8)} made loop worse.* 3.0× \\(95% interval .*\\); .`),
    );
    assert.equal(
      await page.locator("h1 a").getAttribute("href"),
      `https://forge.invalid/team/project/commit/${slow}`,
    );
    await shows(page.locator("main"), `${SUBJECT} · A &amp; B`);
    await shows(card("Samples"), /Before 20.*After 60/);
    await shows(card("Placement check"), "It is the code");
    await shows(card("Counters"), "page-faults");
    await shows(card("Disassembly").locator("summary"), SYMBOL);
    await shows(card("Source diff").locator(".plus"), "+#define ROUNDS 60");
    await card("Flame graph").getByRole("button", { name: SYMBOL }).click();
    await shows(page.locator(".flame [data-chosen]"), SYMBOL);
    await assertNoMarkup();

    await button("Copy as Markdown").click();
    await shows(page.locator(".toast"), "Copied");
    const markdown = await page.evaluate(() => navigator.clipboard.readText());
    assert(
      markdown.includes(`(https://forge.invalid/team/project/commit/${slow}) made loop worse`),
      markdown,
    );
    assert(markdown.includes(String.raw`> Spin \<script\>alert(3)\</script\> \*more\*`), markdown);
  },

  async triage() {
    const other = await context.newPage();
    await other.goto("/");
    await shows(other.locator("h1"), "1 open regression");
    await page.goto("/regressions/1");
    await page.getByLabel("Note").fill("<u>Mine</u>");
    await button("Acknowledge").click();
    await shows(other.locator("h1"), "No open regressions");
    const { state, note } = await api("regressions/1");
    assert.deepEqual([state, note], ["acknowledged", "<u>Mine</u>"]);
    await button("Ignore").click();
    await shows(page.locator(".badge"), "ignored");
    await page.reload();
    assert.equal(await page.getByLabel("Note").inputValue(), "<u>Mine</u>");
    await button("Reopen").click();
    await shows(other.locator("h1"), "1 open regression");
  },

  async bisectFromChart() {
    await page.goto(`/series/${(await seriesOf("loop")).id}`);
    await shows(card("Commits that do not build"), broken.slice(0, 8));
    await shows(card("Changes"), SUBJECT);
    const { x, y, width } = await page.locator(".u-over").boundingBox();
    await page.mouse.move(x + width * 0.75, y + 100);
    await shows(page.locator(".tooltip"), SUBJECT);
    await assertNoMarkup();
    await page.mouse.move(x + width * 0.14, y + 100);
    await page.mouse.down();
    await page.mouse.move(x + width * 0.87, y + 100, { steps: 4 });
    await page.mouse.up();
    await shows(page.locator(".offer"), "6 commits");
    await button("Bisect this range").click();
    await shows(page.locator(".sentence"), `${slow.slice(0, 8)} made loop worse`);
    await page.locator(`.strip .found[title^="${slow.slice(0, 8)}"]`).waitFor();
    await shows(card("Probes"), `→ ${slow.slice(0, 8)}`);
    await shows(page.locator(".badge"), "found");
  },

  async chartByKeyboard() {
    await page.goto(`/series/${(await seriesOf("long-001")).id}`);
    await page.getByRole("application").press("End");
    await shows(page.locator(".tooltip"), "Change number 10000");
    for (const key of ["ArrowLeft", "Shift+ArrowLeft", "Shift+ArrowLeft", "Shift+ArrowLeft"])
      await page.keyboard.press(key);
    await shows(page.locator(".offer"), "3 commits");
    await button("Zoom to it").press("Enter");
    await page.waitForURL(/\?from=9996&to=9999$/);
    await page.reload();
    await page.locator(".u-over").hover({ position: { x: 5, y: 50 } });
    await shows(page.locator(".tooltip"), "Change number 9996");
    await button("Show all").click();
    await page.getByRole("application").press("Home");
    await shows(page.locator(".tooltip"), /Change number 1(?!\d)/);
  },

  async compare() {
    const start = async (older, newer) => {
      await page.getByRole("link", { name: "Compare", exact: true }).click();
      await page.getByRole("textbox", { name: "Older revision" }).fill(older);
      await page.getByRole("textbox", { name: "Newer revision" }).fill(newer);
      await button("Start").click();
    };
    await page.goto("/jobs");
    await start("nowhere", slow);
    await shows(page.getByRole("alert"), "nowhere");
    await shows(page.locator("form small"), SUBJECT);
    await page.goto("/jobs");
    expectRefusals(404);
    await start(`${slow}~1`, slow);
    await shows(card("From end to end").locator("tr"), /loop.*slower/);
    await shows(card("From end to end").locator("tr"), /<i>idle.*no change/);
    await start(`${broken}~1`, broken);
    await shows(page.getByRole("alert"), "does not build");
    await card("Failed builds").locator("summary").click();
    await shows(card("Failed builds").locator("pre"), "#error <script>alert(2)</script>");
    await assertNoMarkup();
  },

  async cancel() {
    const script = `git switch -qc hang && sed -i 's/ROUNDS 60/ROUNDS 60000000/' main.c && git commit -qam Hang && git switch -q -`;
    execFileSync("sh", ["-c", script]);
    await page.goto("/jobs");
    await shows(page.locator("h1"), "Jobs");
    const { id } = await api("jobs", { project: 1, kind: "compare", older: slow, newer: "hang" });
    const row = page.locator("li", { hasText: `Comparison ${id} ` });
    await shows(row, "running");
    await row.getByRole("button", { name: "Cancel" }).click();
    await shows(row, "cancelled");
    assert.equal((await api(`jobs/${id}`)).state, "cancelled");
  },

  // On a daemon of its own, whose one build waits on n1 while n2 is drained.
  async cluster() {
    await page.goto("/");
    await shows(card("Nodes"), "2 nodes");
    await shows(card("Nodes").locator("tr"), /^n\d.*(mixed|allocated)#\d+ for \d+:\d\d$/);
    await shows(card("Nodes").locator("tr"), /^n2.*drained$/);
  },

  async everyView() {
    const { job } = await api("regressions/1");
    const views = [
      "/?project=1",
      `/series/${(await seriesOf("loop")).id}`,
      "/regressions",
      "/regressions/1",
      "/jobs",
      `/jobs/${job}`,
      "/jobs/1",
      "/compare",
    ];
    const background = () => page.evaluate(() => getComputedStyle(document.body).backgroundColor);
    await page.setViewportSize({ width: 360, height: 700 });
    for (const view of views) {
      await page.goto(view);
      await page.locator("h1").waitFor();
      assert.equal(await page.getByRole("alert").filter({ hasText: /./ }).count(), 0, view);
      assert(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth), view);
      const before = await background();
      await page.locator("#theme").click();
      assert.notEqual(await background(), before);
      await assertNoMarkup();
    }
    await page.goto("/jobs/999");
    await shows(page.getByRole("alert"), "There is no job 999.");
    expectRefusals(404);
  },
};

/** Any error in the console, and any request to another server, fails a check too. */
export async function runCheck(browser, request) {
  ({ url, token } = request);
  complaints = [];
  context = await browser.newContext({
    baseURL: url,
    permissions: ["clipboard-read", "clipboard-write"],
  });
  context.setDefaultTimeout(90_000);
  context.on("console", (message) => message.type() === "error" && complaints.push(message.text()));
  context.on("weberror", (error) => complaints.push(error.error().stack));
  context.on(
    "dialog",
    (dialog) => complaints.push(`A script ran: ${dialog.message()}`) && dialog.dismiss(),
  );
  context.on("request", (sent) => sent.url().startsWith(url) || complaints.push(sent.url()));
  await context.request.get(`/sign-in?token=${token}`);
  page = await context.newPage();
  try {
    await checks[request.name]();
    assert.deepEqual(complaints, []);
  } catch (error) {
    error.stack += `\n${complaints.join("\n")}\n${await page.locator("body").innerText()}`;
    throw error;
  } finally {
    await context.close();
  }
}
