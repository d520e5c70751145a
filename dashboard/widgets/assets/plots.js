// Shared by the charts, their exports and the offline report.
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
function resolveTheme(text, element, overrides = {}) {
  const style = getComputedStyle(element);
  return text.replace(/var\((--st-[a-z-]+)\)/g, (_, name) =>
    JSON.stringify(overrides[name] ?? style.getPropertyValue(name).trim()).slice(1, -1));
}
