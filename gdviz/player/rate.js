// The learning rate: a slider on a log scale with its marks, and a box for an exact value.

import { h, setText } from "./dom.js";

export class Rate {
  constructor(player) {
    this.player = player;
    this.whose = h("span", { class: "gd-whose" });
    this.slider = h("input", { type: "range", step: "any", "aria-label": "Rate slider, log scale" });
    const gesture = () => ({ kind: "rate", x: 10 ** Number(this.slider.value) });
    this.slider.addEventListener("input", () => player.drag(gesture()));
    for (const event of ["change", "pointerup", "pointercancel"]) {
      this.slider.addEventListener(event, () => player.dragging && player.release(gesture()));
    }
    this.marks = h("div", { class: "gd-rate-marks" });
    this.box = h("input", {
      type: "text",
      id: "gd-rate",
      inputmode: "decimal",
      autocomplete: "off",
      spellcheck: "false",
    });
    this.box.addEventListener("input", () => {
      this.typing = true;
    });
    this.box.addEventListener("change", () => this.enter());
    this.auto = h("button", { type: "button", class: "gd-link", onclick: () => player.set(this.rate.reset) }, "auto");
    this.auto.title = "A rate that is safe, and slow enough to watch";
    this.problem = h("p", { class: "gd-rate-problem", role: "alert", hidden: "" });
    this.element = h(
      "div",
      { class: "gd-rate" },
      h("div", { class: "gd-rate-name" }, h("label", { for: "gd-rate" }, "Learning rate"), this.whose),
      h("div", { class: "gd-rate-track" }, this.slider, this.marks),
      this.box,
      this.auto,
      this.problem,
    );
  }

  enter() {
    this.typing = false;
    const gesture = { kind: "set", changes: { [this.rate.setting]: this.box.value } };
    this.player.commit(gesture, { onError: (message) => this.complain(message) });
  }

  complain(message) {
    setText(this.problem, message);
    this.problem.hidden = !message;
    this.box.setAttribute("aria-invalid", Boolean(message));
  }

  load(rate, isNewRun) {
    this.rate = rate;
    if (isNewRun) this.complain("");
    const text = String(Number(rate.value.toPrecision(6)));
    if (!this.typing && this.problem.hidden && this.box.value !== text) this.box.value = text;
    setText(this.whose, rate.whose);
    this.auto.setAttribute("aria-pressed", rate.automatic);
    this.slider.setAttribute("aria-valuetext", text);
    if (this.player.dragging) return; // The scale holds still under the pointer.
    const [low, high, value] = [rate.low, rate.high, rate.value].map(Math.log10);
    Object.assign(this.slider, { min: low, max: high, value });
    const drawn = JSON.stringify([rate.marks, rate.setting, low, high]);
    if (drawn === this.drawn) return;
    this.drawn = drawn;
    this.marks.replaceChildren(
      ...rate.marks.map(({ label, value: at, text: exact }) => {
        const onclick = () => this.player.set({ [rate.setting]: exact });
        const mark = h("button", { type: "button", class: `gd-mark-${label}`, onclick }, label);
        mark.title = `${label === "best" ? "The rate that closes the gap fastest" : "Stability limit"}: ${Number(at.toPrecision(4))}`;
        mark.style.left = `${(100 * (Math.log10(at) - low)) / (high - low)}%`;
        return mark;
      }),
    );
  }
}
