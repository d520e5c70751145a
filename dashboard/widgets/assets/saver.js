// Saves the file that the server has just made.
export default function ({ data, parentElement }) {
  if (parentElement.saved === data.address) return;
  parentElement.saved = data.address;
  Object.assign(document.createElement("a"), { href: data.address, download: "" }).click();
}
