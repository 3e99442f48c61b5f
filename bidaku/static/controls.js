/** The builder's controls: typing a value that a control does not offer. */

/**
 * @param {Element} chooser
 * @param {boolean} isWanted
 */
function offerTyping(chooser, isWanted) {
  const field = chooser.parentElement?.querySelector(":scope > .another");
  if (!(field instanceof HTMLInputElement)) return;
  field.hidden = field.disabled = !isWanted;
  if (isWanted) field.focus();
}

/** @param {Event} event */
function chosen(event) {
  if (!(event.target instanceof HTMLSelectElement)) return;
  const isAnother = event.target.selectedOptions[0]?.hasAttribute("data-another") ?? false;
  // Nothing is saved until the other value has been typed.
  if (isAnother) event.stopPropagation();
  offerTyping(event.target, isAnother);
}

document.addEventListener("input", chosen, { capture: true });
document.addEventListener("change", chosen, { capture: true });
document.addEventListener("click", ({ target }) => {
  if (target instanceof HTMLButtonElement && "another" in target.dataset) offerTyping(target, true);
});
