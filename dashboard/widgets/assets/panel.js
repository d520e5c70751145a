export default function (component) {
  const { data, parentElement, setTriggerValue } = component;
  const root = parentElement.querySelector(".root");
  if (root.shown !== data.html) root.innerHTML = root.shown = data.html;
  root.classList.toggle("with-tools", Boolean(data.tools));
  attachTools(component);
  root.onclick = (event) => {
    const picked = event.target.closest("[data-pick]");
    if (picked) setTriggerValue("event", picked.dataset.pick);
  };
}
