// SPDX-License-Identifier: GPL-2.0-or-later
// Asks the endpoint about the fields' values, and keeps the panel and Launch in step with them.
import { Advice } from "./advice.js";
import { offerChoices, yieldToSavedSettings } from "./choices.js";
import { CONTEXT, Fields } from "./fields.js";
import { Guard } from "./guard.js";
import { Launch } from "./launch.js";
import { Memory } from "./memory.js";
import { mistakes } from "./mistakes.js";
import { Panel } from "./panel.js";

/**
 * @typedef {import("./panel.js").Display} Display
 * @typedef {import("./panel.js").Message} Message
 *
 * @typedef {object} Answer
 * @property {string} status
 * @property {Display} display
 * @property {string | null} [policy] null for the built-in one
 * @property {string} [cluster]
 * @property {{node_type: string | null, partition: string} | null} [plan]
 * @property {{code: string}[]} [notes]
 * @property {string[] | null} [native]
 * @property {import("./choices.js").Limits | null} [limits]
 * @property {Record<string, Record<string, string>>} [aliases]
 */

const DEFAULT_URL = "/pun/sys/resplan/preview";
const TYPING_MS = 80;
const POLL_MS = 250;
const SLOW_MS = 600;
// The first request has to wait for Passenger to start the app.
const GIVE_UP_MS = 10000;
const RETRY_MS = 15000;

/** @type {Display} */
const WAITING = { title: "Working out what your job gets\u2026", figures: [], messages: [] };
/** @type {Display} */
const UNAVAILABLE = {
  title: "Preview unavailable",
  figures: [],
  messages: [{
    level: "warning",
    text: "You can still launch, but with the app's own options. They may leave out some of " +
      "your choices, such as the node type.",
  }],
};

/** The codes of the notes that say that a job is sent elsewhere. */
const REDIRECTS = ["redirected", "partition_changed"];

class Preview {
  /**
   * @param {HTMLInputElement} marker
   * @param {Fields} fields
   */
  constructor(marker, fields) {
    this.url = marker.dataset.url || DEFAULT_URL;
    this.fields = fields;
    this.guard = new Guard(fields);
    this.memory = new Memory(fields);
    this.launch = new Launch(fields.form, () => this.refresh());
    this.advice = new Advice(fields, this.guard);
    const place = marker.closest(`#${CONTEXT}_resplan_wrapper`) || marker;
    this.panel = new Panel(place, fields, this.advice);
    /** @type {string | null} */
    this.asked = null;
    /** @type {string | null} the query that `answer` is for */
    this.answered = null;
    /** @type {Answer} */
    this.answer = { status: "error", display: WAITING };
    this.freshAt = Date.now();
    this.request = new AbortController();
    this.retryAt = Infinity;
  }

  /** @returns {string} */
  query() {
    return this.fields.query(new FormData(this.fields.form));
  }

  /**
   * What Launch is to check its own answer against, and saved settings show. After a bar come
   * the values that OnDemand gives to sbatch itself, which submit.yml.erb does not pass on.
   * @param {FormData} data
   * @returns {string}
   */
  receipt(data) {
    const { policy, cluster, native } = this.answer;
    const current = this.fields.query(data) === this.answered;
    const shown = current && policy && native ? `${cluster}: ${native.join(" ")}` : "not previewed";
    return [shown, `${this.fields.implied(data)}`].filter(Boolean).join(" | ");
  }

  /**
   * @param {Message} message
   * @returns {Message} with the form's own labels and values
   */
  reworded({ text, fields, without = {}, ...rest }) {
    text = Object.entries(without).find(([field]) => !this.fields.editable(field))?.[1] ?? text;
    for (const [field, title] of Object.entries(this.answer.display.titles || {})) {
      const label = this.fields.label(field) || title;
      if (rest.field !== field) text = text.split(`'${title}'`).join(`'${label}'`);
      else if (text.startsWith(`${title}: `)) text = label + text.slice(title.length);
    }
    return {
      ...rest, text, fields: fields && this.advice.spell(fields, this.answer.aliases || {}),
    };
  }

  /**
   * @param {Display} display
   * @returns {string[]} its warnings and its redirect, which a launch must not pass unread
   */
  notices({ figures, messages }) {
    const { cluster, plan, notes = [] } = this.answer;
    const redirected = figures.length > 0 && notes.some(({ code }) => REDIRECTS.includes(code));
    return messages.filter(({ level }) => ["warning", "error"].includes(level))
      .map(({ text }) => text)
      .concat(redirected ? `${cluster} ${plan?.partition} ${plan?.node_type}` : []);
  }

  draw() {
    const query = this.query();
    const stale = query !== this.answered;
    const { status, policy, limits } = this.answer;
    if (!stale) this.freshAt = Date.now();
    if (!stale && policy && limits) offerChoices(this.fields, limits);
    let display = stale && Date.now() - this.freshAt > SLOW_MS ? WAITING : this.answer.display;
    const messages = display.messages.map((each) => this.reworded(each)).filter(({ text }) => text);
    const bad = !stale && status === "invalid" ? messages : [];
    const faults = this.guard.validate(bad, this.memory.gpusLost && !this.fields.value("gpus"));
    const others = bad.filter(({ field }) => !faults.some((fault) => fault.field === field));
    display = faults.length === 0 ? { ...display, messages } :
      { title: "Check the form", figures: [], messages: [...faults, ...others] };
    this.launch.follow(query, stale ? null : this.notices(display));
    const { stopped } = this.launch;
    this.panel.show(
      { ...display, stopped, messages: [...mistakes(this.fields), ...display.messages] },
      stale && faults.length === 0 && display.title !== WAITING.title, stale);
  }

  /** @returns {Promise<void>} */
  async refresh() {
    this.memory.keep();
    this.draw();
    const query = this.query();
    if (query === this.asked && Date.now() < this.retryAt) return;
    this.asked = query;
    this.retryAt = Infinity;
    this.request.abort();
    const request = new AbortController();
    this.request = request;
    const timer = setTimeout(() => request.abort(), GIVE_UP_MS);
    /** @type {Answer | null} */
    const answer = await fetch(`${this.url}?${query}`, { signal: request.signal })
      .then((reply) => reply.ok ? reply.json() : null).catch(() => null);
    clearTimeout(timer);
    if (this.request !== request) return;
    this.answered = query;
    this.answer = answer && answer.display ? answer : { status: "error", display: UNAVAILABLE };
    if (this.answer !== answer) this.retryAt = Date.now() + RETRY_MS;
    this.draw();
  }
}

/**
 * @param {HTMLInputElement} marker
 * @param {HTMLFormElement} form
 */
export function attach(marker, form) {
  const fields = new Fields(form, marker);
  const preview = new Preview(marker, fields);
  // This comes at Launch, and also whenever the preview reads the form.
  form.addEventListener("formdata", ({ formData }) => {
    fields.prepare(formData);
    formData.set(marker.name, preview.receipt(formData));
  });
  yieldToSavedSettings(fields);
  let typing = 0;
  form.addEventListener("input", () => {
    preview.draw();
    clearTimeout(typing);
    typing = setTimeout(() => preview.refresh(), TYPING_MS);
  });
  // Before the browser checks the fields. Enter in a field clicks Launch too.
  form.addEventListener("click", () => preview.refresh());
  // Dynamic widgets and saved settings change values without an event that reaches us.
  setInterval(() => preview.refresh(), POLL_MS);
  preview.refresh();
}
