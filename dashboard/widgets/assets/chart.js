async function draw(root, data, setTriggerValue) {
  await loadPlotly(data.script);
  const text = resolveTheme(data.figure, root);
  if (!root.isConnected || root.shown === text) return;
  root.shown = text;
  const config = { displayModeBar: false, showTips: false, doubleClick: data.zoomable ? "autosize" : "reset" };
  await Plotly.react(root, { ...JSON.parse(text), config });
  root.removeAllListeners("plotly_click");
  if (data.clickable) {
    root.on("plotly_click", ({ points: [{ x, y, a, b, c, customdata, pointNumber, data: trace }] }) =>
      setTriggerValue("event", { x, y, a, b, c, customdata, index: pointNumber, meta: trace.meta }));
  }
  root.removeAllListeners("plotly_relayout");
  if (data.zoomable) {
    root.on("plotly_relayout", (change) => {
      if (!Object.keys(change).some((name) => name.includes("range"))) return;
      const { xaxis, yaxis } = root.layout;
      setTriggerValue("event", { zoom: change["xaxis.autorange"] ? null : [xaxis.range, yaxis.range] });
    });
  }
  root.resizing ??= new ResizeObserver(() => {
    const { width, height } = root._fullLayout;
    const stale = Math.abs(width - root.clientWidth) > 1 || Math.abs(height - root.clientHeight) > 1;
    if (stale && root.clientWidth) Plotly.Plots.resize(root);
  });
  root.resizing.observe(root);
  root.dataset.drawn = Number(root.dataset.drawn ?? 0) + 1;
}

// The figure with the viewer's zoom and without the traces that they hid, its colours still by name.
function asViewed(root, text) {
  const { data, layout } = JSON.parse(text);
  root.data?.forEach(({ visible }, at) => (data[at].visible = visible));
  for (const [name, { range, autorange }] of Object.entries(root.layout ?? {}).filter(([name]) => /^[xy]axis/.test(name))) {
    if (range && !autorange) layout[name] = { ...layout[name], range, autorange: false };
  }
  for (const name of layout.ternary ? ["aaxis", "baxis", "caxis"] : []) {
    layout.ternary[name] = { ...layout.ternary[name], min: root.layout?.ternary[name]?.min };
  }
  return JSON.stringify({ data, layout });
}

export default function (component) {
  const { data, parentElement, setTriggerValue } = component;
  const root = parentElement.querySelector(".root");
  root.style.height = data.height;
  root.role = "img";
  root.ariaLabel = data.description;
  draw(root, data, setTriggerValue);
  attachTools(component, () => asViewed(root, data.figure));
  return () => {
    root.resizing?.disconnect();
    root.shown = null;
    window.Plotly?.purge(root);
  };
}
