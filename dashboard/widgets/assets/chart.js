function loadPlotly(address) {
  window.plotlyLoading ??= new Promise((resolve, reject) => {
    const script = Object.assign(document.createElement("script"), { src: address, onload: resolve });
    script.onerror = () => {
      window.plotlyLoading = null;
      reject(new Error("plotly.js did not load"));
    };
    document.head.append(script);
  });
  return window.plotlyLoading;
}

// Figures name their colours and font by the theme's variables, which Plotly cannot read.
function resolveTheme(text, element) {
  const style = getComputedStyle(element);
  return text.replace(/var\((--st-[a-z-]+)\)/g, (_, name) =>
    JSON.stringify(style.getPropertyValue(name).trim()).slice(1, -1));
}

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

export default function ({ data, parentElement, setTriggerValue }) {
  const root = parentElement.querySelector(".root");
  root.style.height = data.height;
  root.role = "img";
  root.ariaLabel = data.description;
  draw(root, data, setTriggerValue);
  return () => {
    root.resizing?.disconnect();
    root.shown = null;
    window.Plotly?.purge(root);
  };
}
