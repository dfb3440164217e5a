// SPDX-License-Identifier: GPL-2.0-or-later
// Stands in for OnDemand's dynamic widgets: an option's data-hide-FIELD and
// data-option-for-cluster-ID. As there, a hidden field keeps its value and no event is fired.
document.addEventListener("DOMContentLoaded", () => {
  "use strict";

  const CONTEXT = "batch_connect_session_context";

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

  document.addEventListener("change", update);
  update();
});
