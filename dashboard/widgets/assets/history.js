// On a change of page Streamlit pushes addresses without a query, and the full link after them.
// Overwriting the bare ones leaves one entry per view, so that Back undoes one step.
export default function () {
  history.pushState = (...entry) => History.prototype[location.search ? "pushState" : "replaceState"].apply(history, entry);
}
