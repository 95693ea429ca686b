// Lists the newest jobs.

const { jobs } = await (await fetch("/api/v1/jobs")).json();
for (const job of jobs) {
  const link = document.createElement("a");
  link.href = `/api/v1/jobs/${job.id}`;
  link.textContent = `${job.id}: ${job.kind}, ${job.step ?? job.verdict ?? job.state}`;
  document.querySelector("main")?.append(link);
}
export {};
