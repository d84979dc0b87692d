// Why the run did what it did and, while paused, the arithmetic of the next step.

import { h, setText } from "./dom.js";

export class Report {
  constructor(player) {
    this.player = player;
    this.status = h("span", { class: "gd-status" });
    this.text = h("span");
    this.fix = h("button", { type: "button", class: "gd-fix", onclick: () => player.set(this.changes) });
    this.diagnosis = h(
      "div",
      { class: "gd-diagnosis" },
      h("p", { "aria-live": "polite" }, this.status, this.text),
      this.fix,
    );
    this.worked = h("div", { class: "gd-worked", hidden: "" });
    this.problem = h("p", { class: "gd-trouble", role: "alert", hidden: "" });
    this.element = h("div", { class: "gd-report" }, this.problem, this.diagnosis, this.worked);
  }

  load({ diagnosis, lesson, present }) {
    this.diagnosis.hidden = Boolean(lesson && (lesson.question || present));
    this.status.dataset.status = diagnosis.status;
    setText(this.status, diagnosis.status);
    setText(this.text, ` ${diagnosis.whose ?? ""}${diagnosis.text}`);
    this.fix.hidden = !(diagnosis.fix && this.player.link);
    this.changes = diagnosis.fix?.changes;
    setText(this.fix, diagnosis.fix?.label ?? "");
  }

  complain(message) {
    setText(this.problem, message);
    this.problem.hidden = !message;
  }

  /** Show the step out of `step`, or nothing for null. The server does the sums, one request at a time. */
  async work(step) {
    const { scene, link } = this.player;
    this.step = step;
    this.wanted = step === null || !link ? null : `${scene.run} ${scene.focus} ${step}`;
    if (!this.wanted) {
      this.shown = null;
      if (!this.worked.hidden) this.worked.hidden = true;
    }
    if (!this.wanted || this.wanted === this.shown || this.asking) return;
    const asked = this.wanted;
    this.asking = true;
    const answer = await link.step(step);
    this.asking = false;
    if (asked !== this.wanted) return this.work(this.step);
    this.shown = asked;
    this.worked.hidden = !answer.lines;
    const lines = (answer.lines ?? []).map((parts) => h("div", {}, ...parts.map((part) => h("span", {}, part))));
    this.worked.replaceChildren(h("b", {}, answer.heading ?? ""), ...lines);
  }
}
