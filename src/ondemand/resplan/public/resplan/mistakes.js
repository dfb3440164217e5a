// SPDX-License-Identifier: GPL-2.0-or-later
// Tells an app's author what is wrong with its marker.
import { IMPLIED } from "./fields.js";

/**
 * With IMPLIED, these are all of OnDemand's own fields that decide a job's size or place. Each has
 * the fields that it may stand for. `native` replaces or overrides their options, so only the app's
 * submit.yml.erb can honour them. Apps give bc_num_slots several meanings.
 */
const SHAPING = {
  cluster: ["cluster"],
  auto_batch_clusters: ["cluster"],
  auto_cores: ["tasks"],
  bc_num_nodes: ["nodes"],
  auto_queues: ["queue"],
  bc_queue: ["queue"],
  bc_num_slots: ["nodes", "tasks", "tasks_per_node", "cores"],
};

/**
 * @param {import("./fields.js").Fields} fields
 * @returns {import("./panel.js").Message[]}
 */
export function mistakes(fields) {
  const unknown = fields.marker.getAttributeNames().filter((name) =>
    /^data-(?!field-|fixed-|(url|choices|keep-hidden)$)/.test(name));
  const absent = Array.from(fields.mapped).filter(([field]) =>
    fields.controls(field).length === 0 && !fields.fixed.has(field));
  const unmapped = [...fields.listed("choices"), ...fields.listed("keep-hidden")]
    .filter((field) => !fields.mapped.has(field));
  const rivals = Object.entries(IMPLIED)
    .filter(([, field]) => fields.mapped.has(field) || fields.fixed.has(field))
    .map(([id, field]) => [id, [field]]);
  /** @type {Record<string, string[]>} */
  const own = { ...SHAPING, ...Object.fromEntries(rivals) };
  // An app's only cluster is a hidden field, and needs no mapping.
  const overridden = Object.entries(own).filter(([id, meanings]) =>
    fields.named(id).some(({ type }) => id !== "cluster" || type !== "hidden") &&
    !meanings.some((field) => fields.mapped.get(field) === id));
  return [
    ...unknown.map((name) => `${name.slice("data-".length).replace(/-/g, "_")} is not a key. ` +
      "Use field_NAME, fixed_NAME, choices, keep_hidden or url."),
    ...absent.map(([field, id]) => `field_${field} names '${id}', which is not on the page. ` +
      `Correct it, or use fixed_${field}.`),
    ...unmapped.map((field) => `'${field}' is listed, but there is no field_${field}.`),
    ...overridden.map(([id, [field]]) => `${id} sets the job's ${field}. ` +
      `Map it with field_${field}: ${id}.`),
  ].map((text) => ({ level: "warning", text: `For the app's author: in form.yml, ${text}` }));
}
