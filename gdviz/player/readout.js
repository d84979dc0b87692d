// The numbers of the racer in focus at this moment, and the buttons that move the focus.

import { figure, h, setText } from "./dom.js";

const GLYPHS = { circle: "●", triangle: "▲", square: "■", diamond: "◆", wedge: "▼", hexagon: "⬢" };

/** A row of a racer's track, as pairs of name and text. */
export function describe(racer, track, row) {
  const fields = racer.fields.map(([name, columns]) => {
    const parts = columns.map((column) => figure(track.value(column, row), columns.length > 1 ? 3 : 5));
    return [name, parts.length > 1 ? `(${parts.join(", ")})` : parts[0]];
  });
  return [["step", track.value(racer.step, row).toLocaleString("en")], ...fields];
}

export class Readout {
  constructor(player) {
    this.player = player;
    this.racers = h("div", { class: "gd-racers", role: "group", "aria-label": "Racer in focus" });
    this.numbers = h("div", { class: "gd-numbers" });
    this.element = h("div", { class: "gd-readout" }, this.racers, this.numbers);
  }

  load({ racers, focus }) {
    const names = racers.map(({ track }) => track).join();
    if (names !== this.names) {
      this.names = names;
      this.racers.replaceChildren(...(racers.length > 1 ? racers.map((racer, i) => this.button(racer, i)) : []));
    }
    for (const [i, button] of [...this.racers.children].entries()) button.setAttribute("aria-pressed", i === focus);
    const fields = ["step", ...racers[focus].fields.map(([name]) => name)];
    if (fields.join() === this.fields) return;
    this.fields = fields.join();
    this.numbers.style.setProperty("--room", `${fields.join("").length * 0.5 + fields.length * 4.4 + 8}em`);
    this.values = fields.map(() => h("b"));
    this.numbers.replaceChildren(...fields.map((name, i) => h("span", {}, `${name} `, this.values[i])));
  }

  button(racer, index) {
    const glyph = h("span", { "aria-hidden": "true" }, `${GLYPHS[racer.shape]} `);
    glyph.style.color = `var(--gd-${racer.colour.slice(1)})`;
    return h("button", { type: "button", onclick: () => this.player.focusOn(index) }, glyph, racer.title);
  }

  paint(racer, track, row) {
    for (const [i, [, text]] of describe(racer, track, row).entries()) setText(this.values[i], text);
  }
}
