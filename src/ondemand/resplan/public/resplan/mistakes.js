// SPDX-License-Identifier: GPL-2.0-or-later
// Tells an app's author what is wrong with its marker.

/**
 * OnDemand's own fields that become options of sbatch, with the fields that each may stand for.
 * `native` replaces the option of bc_num_slots, so apps give that one several meanings.
 */
const SHAPING = {
  auto_cores: ["tasks"],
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
  const overridden = Object.entries(SHAPING).filter(([id, meanings]) =>
    fields.named(id).length > 0 && !meanings.some((field) => fields.mapped.get(field) === id));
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
