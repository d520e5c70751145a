// Draws the rows and reports edits. Python does the rescaling.
const PATIENCE_MS = 2000;
const KEY_REST_MS = 300;
const ROW = `
  <label></label>
  <input type="range" min="0" max="100" step="0.1">
  <input type="number" min="0" max="100" step="any">
  <button class="lock" type="button"></button>
  <button class="remove" type="button">close</button>`;

const newId = () => Math.random().toString(36).slice(2);
const amountText = (amount) => (amount > 0 && amount < 0.1 ? String(+amount.toPrecision(2)) : amount.toFixed(2));

// One edit is under way at a time. While it is, a drag's newest position replaces its older ones.
function send(editor, edit) {
  if (edit && editor.waiting.at(-1)?.dragging && editor.waiting.at(-1).gesture === edit.gesture) editor.waiting.pop();
  if (edit) editor.waiting.push({ ...edit, id: newId() });
  if (editor.sent || !editor.waiting.length) return;
  editor.sent = editor.waiting.shift();
  // An unanswered edit is repeated and never overtaken: of two that wait on the server, Streamlit drops the first.
  const report = () => editor.report("event", editor.sent);
  editor.timer = setInterval(report, PATIENCE_MS);
  report();
}

function release(editor) {
  clearInterval(editor.timer);
  editor.sent = null;
  send(editor);
}

// The tables under the cards cost more than the cards. Out of sight, they wait for a scroll or a rest.
const tablesOutOfSight = () => document.querySelector(".st-key-effects")?.getBoundingClientRect().top > innerHeight;

function catchUpLater(editor) {
  const { signal } = (editor.postponed = new AbortController());
  const catchUp = () => {
    if (signal.aborted) return;
    editor.postponed.abort();
    send(editor, { action: "catch-up" });
  };
  setTimeout(catchUp, editor.data.rest * 1000);
  for (const event of ["scroll", "resize"]) addEventListener(event, catchUp, { capture: true, signal });
}

function newRow(editor, component) {
  const row = Object.assign(document.createElement("div"), { className: "row", innerHTML: ROW });
  row.dataset.component = component;
  const [, slider, number, lock, remove] = row.children;
  const slide = (dragging) => {
    row.gesture ??= newId();
    editor.postponed?.abort();
    const postponed = !dragging && tablesOutOfSight();
    send(editor, { action: "set", component, amount: slider.valueAsNumber, gesture: row.gesture, dragging, postponed });
    if (postponed) catchUpLater(editor);
    if (!dragging) row.gesture = null;
  };
  slider.oninput = () => {
    clearTimeout(row.resting);
    number.value = amountText(slider.valueAsNumber);
    slider.style.setProperty("--fill", `${slider.value}%`);
    slide(true);
  };
  const finish = () => row.gesture && slide(false);
  slider.onpointerup = slider.onpointercancel = slider.onblur = finish;
  // A run of key presses counts as one drag.
  slider.onchange = () => (row.resting = setTimeout(finish, KEY_REST_MS));
  number.oninput = () => (row.typing = true);
  number.onchange = number.onblur = () => {
    if (!row.typing) return;
    row.typing = false;
    if (number.value === "") paint(editor);
    else send(editor, { action: "set", component, amount: number.valueAsNumber, gesture: newId() });
  };
  lock.onclick = () => send(editor, { action: "lock", component });
  remove.onclick = () => send(editor, { action: "remove", component });
  return row;
}

function paint(editor) {
  const { root, data } = editor;
  const old = new Map([...root.children].map((row) => [row.dataset.component, row]));
  const rows = data.rows.map(({ component, label, amount, locked }) => {
    const row = old.get(component) ?? newRow(editor, component);
    const [name, slider, number, lock, remove] = row.children;
    name.textContent = name.title = label;
    slider.ariaLabel = `${component} slider`;
    number.ariaLabel = `${component} in ${data.unit}`;
    lock.ariaLabel = lock.title = `Lock ${component}`;
    lock.ariaPressed = slider.disabled = number.disabled = locked;
    lock.textContent = locked ? "lock" : "lock_open";
    remove.ariaLabel = remove.title = `Remove ${component}`;
    const inHand = row.gesture || [editor.sent, ...editor.waiting].some((edit) => edit?.component === component);
    if (!inHand) {
      slider.value = amount;
      slider.style.setProperty("--fill", `${amount}%`);
      if (!row.typing) number.value = amountText(amount);
    }
    return row;
  });
  if (rows.length !== old.size || rows.some((row, at) => row !== root.children[at])) root.replaceChildren(...rows);
  root.style.setProperty("--rows", rows.length);
}

export default function ({ data, parentElement, setTriggerValue }) {
  const root = parentElement.querySelector(".root");
  const editor = (root.editor ??= { root, waiting: [], sent: null });
  Object.assign(editor, { data, report: setTriggerValue });
  if (editor.sent?.id === data.answered) release(editor);
  paint(editor);
  return () => {
    editor.postponed?.abort();
    clearInterval(editor.timer);
  };
}
