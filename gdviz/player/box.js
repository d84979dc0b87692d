// A box for text. What is being typed is never overwritten, and a refused entry stays with its message.

import { h, onLeaving, setHidden, setText } from "./dom.js";

export class Box {
  constructor(player, attributes, onEnter) {
    const [tag, type] = attributes.rows ? ["textarea"] : ["input", "text"];
    this.input = h(tag, { type, autocomplete: "off", spellcheck: "false", ...attributes });
    this.refusal = h("p", { class: "gd-refusal", role: "alert", hidden: "" });
    this.enter = () => {
      if (!this.typing) return;
      this.typing = false;
      player.commit(onEnter(this.input.value), { onRefusal: (text) => this.refuse(text) });
    };
    this.input.addEventListener("input", () => {
      this.typing = true;
    });
    this.input.addEventListener("keydown", ({ key, ctrlKey }) => key === "Enter" && (type || ctrlKey) && this.enter());
    if (!type) this.input.addEventListener("paste", () => setTimeout(this.enter));
    onLeaving(this.input, this.enter);
  }

  refuse(text) {
    setText(this.refusal, text);
    setHidden(this.refusal, !text);
    this.input.setAttribute("aria-invalid", Boolean(text));
    if (text) this.input.value = this.entered;
  }

  show(text) {
    if (this.typing) return;
    this.entered = this.input.value;
    if (!this.refusal.hidden) this.refuse("");
    if (this.input.value !== text) this.input.value = text;
  }
}
