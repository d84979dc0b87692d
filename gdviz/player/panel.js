// One plot: Plotly draws what stands still, and a canvas above it draws what moves.

import { h, setText } from "./dom.js";
import { Handles } from "./handles.js";
import { Hover } from "./hover.js";
import { Pen } from "./marks.js";
import { projectionOf } from "./projection.js";

const CONFIG = {
  displaylogo: false,
  showSendToCloud: false,
  showTips: false,
  typesetMath: false,
  doubleClick: false,
  displayModeBar: matchMedia("(hover: hover)").matches ? "hover" : false,
};

export class Panel {
  constructor(player) {
    this.player = player;
    this.title = h("span", { class: "gd-title" });
    this.menu = h("select", {
      class: "gd-menu",
      onchange: () => player.set({ [this.spec.menu.setting]: this.menu.value }),
    });
    this.note = h("span", { class: "gd-panel-note" });
    this.undo = h("button", { type: "button", class: "gd-link", onclick: () => player.set(this.spec.undo) }, "reset");
    this.plot = h("div", { class: "gd-plot", role: "group" });
    this.canvas = h("canvas", { "aria-hidden": "true" });
    this.area = h("div", { class: "gd-area" }, this.plot, this.canvas);
    const header = h("div", { class: "gd-panel-header" }, this.title, this.menu, this.note, this.undo);
    this.element = h("div", { class: "gd-panel" }, header, this.area);
    this.handles = player.link ? new Handles(this) : null;
    this.hover = new Hover(this);
  }

  /** Take a new spec. One without a figure keeps the figure that is there. */
  load(spec) {
    this.spec = spec;
    if (spec.figure) this.still = spec;
    this.element.dataset.panel = spec.name;
    this.plot.setAttribute("aria-label", spec.title);
    setText(this.title, spec.title);
    setText(this.note, spec.note);
    this.note.title = spec.note;
    const hasMenu = Boolean(spec.menu && this.player.link);
    [this.title.hidden, this.menu.hidden, this.undo.hidden] = [hasMenu, !hasMenu, !(spec.undo && hasMenu)];
    if (!hasMenu) return;
    const options = JSON.stringify(spec.menu.options);
    if (options !== this.options) {
      this.options = options;
      this.menu.replaceChildren(
        ...Object.entries(spec.menu.options).map(([value, text]) => h("option", { value }, text)),
      );
      this.menu.setAttribute("aria-label", `What the ${spec.name} plot shows`);
    }
    this.menu.value = spec.menu.value;
  }

  measure() {
    this.size = { width: this.area.clientWidth, height: this.area.clientHeight };
  }

  /** Have Plotly draw, but only if the figure, the theme or the size has changed. */
  async draw() {
    const { theme } = this.player;
    const { width, height } = this.size;
    const wanted = `${this.still?.key} ${theme.key} ${width} ${height}`;
    if (!this.still || wanted === this.drawn || width < 20 || height < 20) return;
    this.drawn = wanted;
    const { data, layout } = theme.dress(this.still.figure);
    const [clear, unit] = ["rgba(0,0,0,0)", theme.scale * (width < 250 ? 0.85 : 1)];
    const common = {
      width,
      height,
      uirevision: this.still.view,
      showlegend: false,
      margin: { l: 50 * unit, r: 8 * unit, t: 4 * unit, b: 40 * unit },
      paper_bgcolor: clear,
      plot_bgcolor: clear,
      font: { family: theme.font, size: 12 * unit, color: theme.colour("@soft") },
      modebar: { bgcolor: theme.colour("@paper/0.8"), color: theme.colour("@soft"), activecolor: theme.colour("@ink") },
      hovermode: "closest",
      hoverlabel: {
        bgcolor: theme.colour("@paper"),
        bordercolor: theme.colour("@line"),
        font: { color: theme.colour("@ink") },
      },
      ...(layout.scene || CONFIG.displayModeBar ? {} : { dragmode: false }),
    };
    for (const axis of [layout.xaxis, layout.yaxis].filter(Boolean)) {
      axis.title.font = { size: 13 * unit };
      axis.nticks = Math.min(
        axis.nticks,
        Math.max(3, Math.round((axis === layout.xaxis ? width / 60 : height / 45) / unit)),
      );
    }
    const buttons = layout.scene
      ? ["resetCameraDefault3d"]
      : ["zoom2d", "pan2d", "zoomIn2d", "zoomOut2d", this.resetButton()];
    const first = !this.plot.on;
    await Plotly.react(this.plot, data, { ...common, ...layout }, { ...CONFIG, modeBarButtons: [buttons] });
    for (const event of first ? ["plotly_relayout", "plotly_relayouting"] : []) {
      this.plot.on(event, () => this.player.wake(layout.scene || this.plot._fullLayout.scene ? 30 : 2));
    }
  }

  /** Plotly's own reset returns to the first figure it drew, which may have had other ranges. */
  resetButton() {
    this.reset ??= {
      name: "Reset the zoom",
      title: "Reset the zoom",
      icon: Plotly.Icons.home,
      click: () => {
        const { xaxis, yaxis } = this.still.figure.layout;
        Plotly.relayout(this.plot, { "xaxis.range": [...xaxis.range], "yaxis.range": [...yaxis.range] });
      },
    };
    return this.reset;
  }

  paint(frame) {
    const ratio = window.devicePixelRatio;
    const [width, height] = [this.size.width, this.size.height].map((length) => Math.round(length * ratio));
    if (this.canvas.width !== width || this.canvas.height !== height) Object.assign(this.canvas, { width, height });
    const context = this.canvas.getContext("2d");
    context.setTransform(ratio, 0, 0, ratio, 0, 0);
    context.clearRect(0, 0, width, height);
    const projection = projectionOf(this.plot);
    this.pen = projection && new Pen(context, projection, frame);
    this.pen?.draw(this.spec.marks);
    this.handles?.place();
  }

  /** A pointer event's place within the plot. */
  pixelOf({ clientX, clientY }) {
    const { left, top } = this.area.getBoundingClientRect();
    return [clientX - left, clientY - top];
  }

  remove() {
    Plotly.purge(this.plot);
    this.element.remove();
  }
}
