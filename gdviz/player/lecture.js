// A lesson's caption, and the list of keys.

import { h, iconButton, setText } from "./dom.js";

const KEYS = [
  ["Space", "Play or pause"],
  ["← →", "One step back or forward"],
  ["Page Down", "Next beat of the lessons"],
  ["Page Up", "Previous beat"],
  ["Escape", "Leave presenter mode"],
  ["?", "Show or hide these keys"],
];

export class Lecture {
  constructor(player) {
    this.title = h("p", { class: "gd-lesson-title" });
    this.text = h("p", { class: "gd-lesson-text", "aria-live": "polite" });
    this.previous = iconButton("previous", "Previous beat", () => player.turn(-1));
    this.next = h("button", { type: "button", class: "gd-fix", onclick: () => player.turn(1) });
    const link = (text, onclick, kind = "") => h("button", { type: "button", class: `gd-link ${kind}`, onclick }, text);
    this.restore = link("restore", () => player.turn(0));
    const leave = link("close", () => player.set({ lesson: "none", beat: "1" }), "gd-leave");
    const words = h("div", {}, this.title, this.text);
    this.element = h("div", { class: "gd-lesson" }, words, this.restore, leave, this.previous, this.next);
    const rows = KEYS.flatMap(([key, meaning]) => [h("dt", {}, key), h("dd", {}, meaning)]);
    this.keys = h("div", { class: "gd-keys", role: "dialog", "aria-label": "Keys", hidden: "" }, h("dl", {}, ...rows));
    this.keys.addEventListener("click", () => this.showKeys(false));
  }

  load({ lesson }) {
    this.element.hidden = !lesson;
    if (!lesson) return;
    const outdated = lesson.changed && !lesson.question;
    const kind = lesson.question ? "predict" : outdated ? "the answer for the run before you changed it" : "answer";
    setText(this.title, `${lesson.title} · ${kind}`);
    this.element.classList.toggle("gd-changed", outdated);
    this.restore.hidden = !lesson.changed;
    setText(this.text, lesson.text);
    setText(this.next, lesson.question ? "Answer" : "Next");
    this.previous.disabled = lesson.place === 0;
    this.next.disabled = lesson.place === lesson.count - 1;
  }

  showKeys(show = this.keys.hidden) {
    this.keys.hidden = !show;
  }
}
