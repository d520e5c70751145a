// The tab's copy of the report. One from an earlier session goes back to the server before it is replaced.
const [OWNER, COPY] = ["glass-atlas-report-owner", "glass-atlas-report"];

export default function ({ data, setTriggerValue }) {
  if (sessionStorage[COPY] && sessionStorage[OWNER] !== data.owner && !data.restored) {
    setTriggerValue("event", { earlier: sessionStorage[COPY] });
  } else if (data.packed) {
    sessionStorage[COPY] = data.packed;
    sessionStorage[OWNER] = data.owner;
    setTriggerValue("event", { copied: data.changes });
  }
}
