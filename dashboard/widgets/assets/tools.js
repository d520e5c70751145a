// The buttons beside a chart or table. Images are drawn here; everything else is asked of the server.
const PRINT_SCALE = 300 / 96;
const SLIDE_SCALE = 2;
const NOTICE_MS = 5000;
// A PNG chunk, with its checksum, that states 11,811 pixels a metre: 300 dpi. It follows the 33-byte header.
const DPI_CHUNK = Uint8Array.of(0, 0, 0, 9, 112, 72, 89, 115, 0, 0, 46, 35, 0, 0, 46, 35, 1, 120, 165, 63, 118);
const HEADER_BYTES = 33;

const make = (name, properties, ...children) => {
  const element = Object.assign(document.createElement(name), properties);
  element.append(...children);
  return element;
};
const bytesOf = (base64) => Uint8Array.from(atob(base64), (letter) => letter.charCodeAt(0));

function save(name, ...parts) {
  const href = URL.createObjectURL(new Blob(parts, { type: "application/octet-stream" }));
  make("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

class Tools extends HTMLElement {
  static settings;

  update({ tools, reply }, request, currentFigure) {
    Object.assign(this, { tools, request, currentFigure });
    if (this.built !== String(tools.downloads)) this.build();
    for (const button of this.shadowRoot.querySelectorAll(".icon")) button.ariaLabel = `${button.title}: ${tools.title}`;
    if (reply && reply.id !== this.answered) this.receive(reply);
  }

  build() {
    this.built = String(this.tools.downloads);
    const icon = (name, title, textContent) => make(name, { className: "icon", title, textContent });
    const add = icon("button", "Add to report", "post_add");
    add.onclick = () => this.request({ action: add.title, figure: this.currentFigure?.() });
    const opener = icon("summary", "Download", "download");
    const close = () => {
      menu.open = false;
      opener.focus();
    };
    const choices = (this.tools.downloads ?? []).map((action) =>
      make("button", { onclick: () => (close(), this.download(action)) }, action));
    const menu = make("details", {}, opener, make("div", { className: "menu" }, ...choices));
    menu.addEventListener("keydown", ({ key }) => key === "Escape" && close());
    menu.onmousedown = (event) => (event.preventDefault(), opener.focus()); // Safari does not focus buttons
    menu.addEventListener("focusout", ({ relatedTarget }) => menu.contains(relatedTarget) || (menu.open = false));
    this.notice = make("p", { role: "status" });
    const buttons = choices.length ? [add, menu] : [];
    this.toggleAttribute("bare", !choices.length);
    (this.shadowRoot ?? this.attachShadow({ mode: "open" }))
      .replaceChildren(make("style", {}, Tools.settings.style), ...buttons, this.notice);
  }

  // What follows the comma in the image's data address. Paper's colours replace the theme's.
  async draw(text, format, scale) {
    await loadPlotly(Tools.settings.script);
    const { data, layout } = JSON.parse(resolveTheme(text, this, Tools.settings.paper));
    for (const trace of data) trace.type &&= trace.type.replace(/gl$/, ""); // WebGL would give pixels in an SVG
    const address = await Plotly.toImage({ data, layout }, { format, scale, ...layout.meta.paper });
    return address.slice(address.indexOf(",") + 1);
  }

  async download(action) {
    if (action === "SVG") {
      save(`${this.tools.name}.svg`, decodeURIComponent(await this.draw(this.currentFigure(), "svg", 1)));
    } else if (action === "PNG, 300 dpi") {
      const png = bytesOf(await this.draw(this.currentFigure(), "png", PRINT_SCALE));
      save(`${this.tools.name}.png`, png.subarray(0, HEADER_BYTES), DPI_CHUNK, png.subarray(HEADER_BYTES));
    } else {
      this.request({ action });
    }
  }

  async receive({ id, notice = "", file, figures }) {
    this.answered = id;
    this.notice.textContent = notice;
    clearTimeout(this.fading);
    if (file) save(file.name, bytesOf(file.base64));
    if (figures) {
      const images = {};
      for (const [name, text] of Object.entries(figures)) images[name] = await this.draw(text, "png", SLIDE_SCALE);
      this.request({ images });
    } else {
      this.fading = setTimeout(() => (this.notice.textContent = ""), NOTICE_MS);
    }
  }
}

export default function ({ data }) {
  if (customElements.get("atlas-tools")) return;
  Tools.settings = data;
  customElements.define("atlas-tools", Tools);
}
