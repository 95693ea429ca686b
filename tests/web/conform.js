// conform.js URL TOKEN JOB: calls each GET route with all its parameters, and checks the answer
// against the OpenAPI file. The daemon has one regression, which JOB bisected.

import assert from "node:assert/strict";

const [url, token, job] = process.argv.slice(2);
const call = (path) =>
  fetch(`${url}/api/v1${path}`, { headers: { Authorization: `Bearer ${token}` } });
const document = await (await call("/openapi.json")).json();

const resolve = (node) =>
  node.$ref
    ?.split("/")
    .slice(1)
    .reduce((at, key) => at[key], document) ?? node;
/** These say that they have further keys. */
const open = ["Report", "Change"].map((name) => document.components.schemas[name]);

function typesOf(value) {
  if (value === null) return ["null"];
  if (Array.isArray(value)) return ["array"];
  return Number.isInteger(value) ? ["integer", "number"] : [typeof value];
}

function check(value, node, where, closed = true) {
  const schema = resolve(node);
  assert(
    typesOf(value).some((type) => [schema.type].flat().includes(type)),
    `${where} is no ${schema.type}`,
  );
  assert(!schema.enum || schema.enum.includes(value), `${where} is ${value}`);
  if (schema.items) value.forEach((item) => check(item, schema.items, `${where}[]`, closed));
  if (!schema.properties) return;
  for (const key of schema.required ?? []) assert(key in value, `${where} lacks ${key}`);
  const strict = closed && !open.includes(schema);
  for (const [key, part] of Object.entries(value)) {
    if (schema.properties[key]) check(part, schema.properties[key], `${where}.${key}`, strict);
    else assert(!strict, `${where}.${key} is not described`);
  }
}

for (const [template, { get }] of Object.entries(document.paths)) {
  if (!get || template === "/events") continue;
  const query = new URLSearchParams();
  for (const { name, in: place } of (get.parameters ?? []).map(resolve))
    if (place === "query") query.set(name, { revision: "main", commit: "0" }[name] ?? "");
  const response = await call(
    `${template.replace("{id}", template.startsWith("/jobs") ? job : 1)}?${query}`,
  );
  const status = template.endsWith("/log") ? 404 : 200; // every commit builds
  assert.equal(response.status, status, template);
  const answer = await response.json();
  check(
    answer,
    resolve(get.responses[status] ?? get.responses.default).content["application/json"].schema,
    template,
  );
  if ("next" in answer) assert.notDeepEqual(Object.values(answer)[0], [], `${template} is empty`);
}
