// The link to what is on screen, its QR code, and a snippet that embeds it.

import { button, h, iconButton, setText, toolButton } from "./dom.js";

export class Share {
  constructor(player) {
    this.player = player;
    this.dialog = h("dialog", { class: "gd-share", "aria-label": "Share this run" });
    this.dialog.addEventListener("click", ({ target }) => target === this.dialog && this.dialog.close());
    this.element = h(
      "div",
      {},
      toolButton("share", "Share", () => this.open()),
      this.dialog,
    );
  }

  /** The visitor's own table goes into the link only when they ask to `carry` it, and is never there to begin with. */
  async open(carry = false) {
    const { tab, host } = this.player;
    await tab.settled; // A rate typed just before the click belongs in the link.
    const { link, qr, embed, notes, offer, refusal } = await tab.ask({ ask: "share", base: host.shareBase(), carry });
    if (refusal) return this.player.say([refusal], true);
    const heading = h(
      "div",
      {},
      h("b", {}, "Share this run"),
      iconButton("close", "Close", () => this.dialog.close()),
    );
    const code = qr ? [h("img", { src: qr, alt: "QR code of the link" })] : [];
    const tick = h("input", { type: "checkbox", onchange: () => this.open(tick.checked) });
    tick.checked = carry;
    const parts = [
      ...code,
      copyable("Link", link),
      copyable("Embed", embed),
      ...(offer ? [h("label", {}, tick, offer)] : []),
    ];
    this.dialog.replaceChildren(h("section", {}, heading, ...parts, ...notes.map((note) => h("p", {}, note))));
    if (this.dialog.open) tick.focus();
    else this.dialog.showModal();
  }
}

/** The clipboard's own interface is missing on plain http, where a classroom is served. Copying a selection is not. */
export function copyable(label, text) {
  const box = h("input", { type: "text", readonly: "", "aria-label": label, value: text });
  const copy = button("gd-fix", "Copy", () => {
    box.select();
    setText(copy, document.execCommand("copy") ? "Copied" : "Press Ctrl+C");
    setTimeout(() => setText(copy, "Copy"), 3000);
  });
  return h("div", { class: "gd-copyable" }, h("span", { style: "min-width: 3em" }, label), box, copy);
}
