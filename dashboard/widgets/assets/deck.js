export default function (component) {
  attachTools(component);
}
