// The buttons' code comes once with the page, in tools.js, and not with every update of a drag.
async function attachTools({ data, parentElement, setTriggerValue }, currentFigure) {
  await customElements.whenDefined("atlas-tools");
  if (!data.tools) return parentElement.querySelector("atlas-tools")?.remove();
  const tools = parentElement.querySelector("atlas-tools") ?? parentElement.appendChild(document.createElement("atlas-tools"));
  tools.update(data, (request) => setTriggerValue("request", request), currentFigure);
}
