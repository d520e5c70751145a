for (const holder of document.querySelectorAll("[data-figure]")) {
  const figure = JSON.parse(resolveTheme(holder.dataset.figure, holder));
  const { width, height } = figure.layout.meta.paper;
  Object.assign(holder.style, { maxWidth: `${width}px`, height: `${height}px` });
  const config = { responsive: true, displaylogo: false, modeBarButtons: [["zoom2d", "pan2d", "resetScale2d"]] };
  Plotly.newPlot(holder, { ...figure, config });
}
