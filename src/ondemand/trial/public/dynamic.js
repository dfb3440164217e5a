// SPDX-License-Identifier: GPL-2.0-or-later
// Stands in for OnDemand's dynamic widgets: an option's data-hide-FIELD and
// data-option-for-cluster-ID. As there, a hidden field keeps its value and no event is fired.
// It also stands in for saved settings, which fire only jQuery's events.
document.addEventListener("DOMContentLoaded", () => {
  "use strict";

  const CONTEXT = "batch_connect_session_context";
  const { jQuery } = /** @type {any} */ (window);

  /** @param {HTMLSelectElement} select */
  function hideFields(select) {
    const names = Array.from(select.options).flatMap((option) => option.getAttributeNames());
    for (const name of names.filter((each) => each.startsWith("data-hide-"))) {
      const id = `${CONTEXT}_${name.slice("data-hide-".length).replace(/-/g, "_")}`;
      const hide = select.selectedOptions[0].getAttribute(name) === "true";
      const outer = document.getElementById(`${id}_wrapper`);
      const control = document.getElementById(id);
      if (outer) outer.classList.toggle("d-none", hide);
      else if (control && control.parentElement) {
        control.parentElement.style.display = hide ? "none" : "";
      }
    }
  }

  /** @param {HTMLSelectElement} select */
  function disableOptions(select) {
    const cluster = document.getElementById(`${CONTEXT}_cluster`);
    if (!(cluster instanceof HTMLSelectElement)) return;
    const options = Array.from(select.options);
    for (const option of options) {
      option.disabled = option.getAttribute(`data-option-for-cluster-${cluster.value}`) === "false";
    }
    if (select.selectedOptions[0].disabled) {
      select.selectedIndex = options.findIndex(({ disabled }) => !disabled);
    }
  }

  function update() {
    for (const select of Array.from(document.querySelectorAll("select"))) {
      disableOptions(select);
      hideFields(select);
    }
  }

  /**
   * One field after another, without waiting. A list keeps its value if it lacks the saved one.
   * @param {Record<string, string>} values
   */
  function load(values) {
    for (const [id, value] of Object.entries(values)) {
      const control = document.getElementById(`${CONTEXT}_${id}`);
      if (value && control instanceof HTMLSelectElement &&
          !Array.from(control.options).some((option) => option.value === value)) {
        jQuery("#invalid").text(`Invalid value for ${id}: ${value}`);
      } else {
        const isBox = control?.matches("[type=checkbox]");
        jQuery(control).val(isBox ? [value] : value).trigger("change");
      }
    }
  }

  const saved = jQuery("#batch_connect_session_prefill_template");
  saved.on("change", () => load(JSON.parse(saved.val() || "{}")));
  jQuery(document).on("change", update);
  update();
});
