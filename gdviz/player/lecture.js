// A lesson's caption, and the list of keys.

import { Box } from "./box.js";
import { Controls } from "./controls.js";
import { button, fill, h, iconButton, setHidden, setSpans, setText } from "./dom.js";
import { finish } from "./progress.js";

const LEAVING = { lesson: "none", beat: "1", experiment: "", guess: "" };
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
    this.player = player;
    this.title = h("span", { class: "gd-lesson-title" });
    this.remark = h("span", { class: "gd-remark" });
    this.text = h("p", { class: "gd-lesson-text", "aria-live": "polite" });
    this.previous = iconButton("previous", "Previous beat", () => player.turn(-1));
    // A guess is handed in on the click, not on the press: else a slow click would turn the page twice.
    this.next = button("gd-fix", "", () => this.forward());
    this.next.addEventListener("mousedown", (event) => this.isGuessing && event.preventDefault());
    this.restore = button("gd-link", "restore", () => player.commit(player.page.lesson.restore.action));
    const leave = button("gd-link gd-leave", "close", () =>
      player.page.lesson.exercise ? player.commit({ kind: "open", address: "/" }) : player.set(LEAVING),
    );
    this.choices = h("div", { class: "gd-choices-asked", role: "group", "aria-label": "Your prediction" });
    this.number = new Box(player, { "aria-label": "Your guess", placeholder: "your guess" }, (text) => ({
      kind: "guess",
      text,
    }));
    this.number.input.addEventListener("keydown", (event) => {
      if (event.key === "PageUp") this.number.typing = false; // The guess is not for the beat before.
    });
    this.entries = new Controls(player, "gd-entries");
    const words = h(
      "div",
      { class: "gd-words" },
      h("p", {}, this.title, " ", this.remark),
      this.text,
      this.number.refusal,
    );
    const answers = [this.choices, this.number.input, this.entries.element];
    this.element = h(
      "div",
      { class: "gd-lesson", hidden: "" },
      words,
      ...answers,
      this.restore,
      leave,
      this.previous,
      this.next,
    );
    const rows = KEYS.flatMap(([key, meaning]) => [h("dt", {}, key), h("dd", {}, meaning)]);
    this.keys = h("div", { class: "gd-keys", role: "dialog", "aria-label": "Keys", hidden: "" }, h("dl", {}, ...rows));
    this.keys.addEventListener("click", () => this.showKeys(false));
    player.listeners.push(({ scene, page }) => scene && this.showPlot(page.lesson));
  }

  /** Handing in a guess turns the page by itself. */
  forward() {
    if (this.isGuessing) this.number.enter();
    else this.player.turn(1);
  }

  /** Whether a typed guess is about to turn the page by itself. One that was refused is not. */
  get isGuessing() {
    return Boolean(this.number.input.value) && (this.number.typing || this.number.refusal.hidden);
  }

  /** On arriving at a beat, a phone shows the plot that its words are about. */
  showPlot(lesson) {
    const arrived = lesson?.place !== this.place;
    this.place = lesson?.place;
    if (arrived && lesson?.plot && lesson.plot !== this.player.panels.chosen) this.player.panels.choose(lesson.plot);
  }

  load({ lesson }) {
    setHidden(this.element, !lesson);
    if (!lesson) return;
    const { place, count, question, changed, choices } = lesson;
    setText(this.title, lesson.title);
    setSpans(this.remark, lesson.remark);
    setSpans(this.text, lesson.text);
    this.element.classList.toggle("gd-changed", changed && !question);
    setHidden(this.restore, !changed);
    fill(this.choices, choices, () =>
      choices.map(({ label, action }) => button("gd-fix", label, () => this.player.commit(action))),
    );
    setHidden(this.number.input, !lesson.number);
    this.number.show("");
    this.entries.load(lesson.entries);
    setText(this.next, question ? "Answer" : "Next");
    this.next.className = choices.length ? "gd-link" : "gd-fix";
    for (const turner of [this.previous, this.next]) setHidden(turner, place === null);
    this.previous.disabled = place === 0;
    this.next.disabled = place === count - 1;
    if (lesson.finishes) finish(lesson.finishes);
  }

  showKeys(show = this.keys.hidden) {
    this.keys.hidden = !show;
  }
}
