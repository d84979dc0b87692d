// The player: shows a scene on one timeline, and sends the visitor's gestures to the server for the next.

import { h, iconButton, setIcon } from "./dom.js";
import { onKey } from "./keys.js";
import { Lecture } from "./lecture.js";
import { Panel } from "./panel.js";
import { Rate } from "./rate.js";
import { Readout } from "./readout.js";
import { Report } from "./report.js";
import { Save } from "./save.js";
import { Theme } from "./theme.js";
import { Timeline } from "./timeline.js";
import { Track } from "./tracks.js";
import { Transport } from "./transport.js";

const calm = () => matchMedia("(prefers-reduced-motion: reduce)").matches;

export class Player {
  timeline = new Timeline();
  panels = [];
  paints = 0;
  showing = Promise.resolve();

  /** Without a `link` to a server it only plays. `onCommit` hears of each change that the server accepts. */
  constructor(link = null, onCommit = () => {}) {
    Object.assign(this, { link, onCommit });
    this.element = h("div", { class: "gd-player", "data-testid": "gdviz-player" });
    this.theme = new Theme(this.element);
    this.grid = h("div", { class: "gd-panels" });
    [this.transport, this.readout, this.report, this.lecture] = [Transport, Readout, Report, Lecture].map(
      (Part) => new Part(this),
    );
    this.rate = link && new Rate(this);
    this.pin = iconButton("pin", "Pin", () =>
      this.scene.pinned ? this.set({ ghost: "" }) : this.commit({ kind: "pin" }),
    );
    this.present = iconButton("present", "Present", () => this.set({ present: this.scene.present ? "0" : "1" }));
    const save = new Save(this).element;
    const tools = h("div", { class: "gd-tools" }, ...(link ? [this.pin, save, this.present] : [save]));
    const controls = h(
      "div",
      { class: "gd-controls" },
      this.transport.element,
      ...(link ? [this.rate.element] : []),
      tools,
    );
    this.element.append(
      this.lecture.element,
      this.grid,
      controls,
      this.readout.element,
      this.report.element,
      this.lecture.keys,
    );
    new ResizeObserver(() => this.refresh()).observe(this.grid);
    window.addEventListener("resize", () => this.wake()); // The pixel ratio can change while no size does.
    window.addEventListener("keydown", (event) => onKey(this, event));
    window.addEventListener("pointerdown", () => {
      this.tabbed = false;
    });
  }

  // Showing a scene.

  /** `at` is "start" or "end" to hold a dragged run there; without it, a new run plays from its start. */
  show(scene, at) {
    return this.inTurn(async () => {
      const before = this.scene;
      this.drawing = true;
      this.scene = scene;
      this.tracks = Object.fromEntries(Object.entries(scene.tracks).map(([name, packed]) => [name, new Track(packed)]));
      this.timeline.load(scene.timeline);
      this.cue(before, at);
      this.element.classList.toggle("gd-presenting", scene.present);
      this.element.classList.toggle("gd-asking", Boolean(scene.lesson?.question));
      this.arrange(scene.panels);
      for (const part of [this.readout, this.report, this.lecture]) part.load(scene);
      this.rate?.load(scene.rate, scene.run !== before?.run);
      setIcon(this.pin, "pin", scene.pinned ? "Remove the pinned run" : "Pin this run to compare");
      this.pin.setAttribute("aria-pressed", scene.pinned);
      setIcon(this.present, "present", scene.present ? "Leave presenter mode" : "Present");
      if (!this.dragging || scene.panels.some((panel) => panel.figure)) await this.draw();
    });
  }

  /** Redraw after a change of size or theme. */
  refresh() {
    return this.inTurn(() => this.scene && this.draw());
  }

  inTurn(job) {
    this.showing = this.showing
      .then(job)
      .catch(reportError)
      .then(() => {
        this.drawing = false;
        this.wake();
      });
    return this.showing;
  }

  async draw() {
    if (!this.element.isConnected) return;
    this.theme.refresh();
    for (const panel of this.panels) panel.measure();
    await Promise.all(this.panels.map((panel) => panel.draw()));
  }

  arrange(specs) {
    const names = specs.map(({ name }) => name);
    if (names.join() !== this.panels.map(({ spec }) => spec.name).join()) {
      const old = Object.fromEntries(this.panels.map((panel) => [panel.spec.name, panel]));
      for (const panel of this.panels) if (!names.includes(panel.spec.name)) panel.remove();
      this.panels = names.map((name) => old[name] ?? new Panel(this));
      this.grid.replaceChildren(...this.panels.map(({ element }) => element));
      this.grid.dataset.count = names.length;
    }
    for (const [i, panel] of this.panels.entries()) panel.load(specs[i]);
  }

  /** Decide where the new scene's clock stands, and whether it runs. */
  cue(before, at) {
    const { scene, timeline } = this;
    const arrived = !before || scene.title !== before.title || scene.lesson?.place !== before.lesson?.place;
    this.whole = at === "start" || (this.whole && !arrived && scene.run === before.run);
    if (arrived) this.held = false;
    if (at) {
      Object.assign(timeline, { playing: false, time: at === "start" ? 0 : timeline.end });
      this.held = false;
    } else if (
      scene.lesson &&
      !scene.lesson.plays &&
      (arrived || (scene.lesson.question && scene.run !== before.run))
    ) {
      Object.assign(timeline, { playing: false, time: 0 });
    } else if (this.held) {
      timeline.step(this.track, 0);
    } else if (arrived || scene.run !== before.run || scene.timeline.times.at(-1) !== before.timeline.times.at(-1)) {
      Object.assign(timeline, calm() ? { playing: false, time: timeline.end } : { playing: true, time: 0 });
    }
  }

  // Painting.

  get racer() {
    return this.scene.racers[this.scene.focus];
  }

  get track() {
    return this.tracks[this.racer.track];
  }

  frame() {
    const { timeline, tracks, theme, scene, whole } = this;
    const ahead = !scene.lesson?.question;
    const stepping = ahead && !timeline.playing && !this.dragging && timeline.time < this.track.clock.at(-1);
    return {
      time: timeline.time,
      tracks,
      theme,
      whole: whole && ahead,
      ahead,
      stepping,
      crowded: scene.racers.length > 1,
    };
  }

  /** Paint at least this many more frames. Nothing is painted while nothing moves. */
  wake(frames = 1) {
    this.owed = Math.max(this.owed ?? 0, frames);
    this.pending ??= requestAnimationFrame((now) => this.tick(now));
  }

  tick(now) {
    this.pending = null;
    if (!this.element.isConnected || !this.panels[0]?.size || this.drawing) return;
    if (this.timeline.playing) this.timeline.advance(Math.min((now - (this.lastTick ?? now)) / 1000, 0.1));
    this.lastTick = this.timeline.playing ? now : null;
    const frame = this.frame();
    const { row } = this.track.at(frame.time);
    const step = this.track.value(this.racer.step, row);
    for (const panel of this.panels) panel.paint(frame);
    this.transport.paint();
    this.readout.paint(this.racer, this.track, row);
    this.report.work(frame.stepping ? step : null);
    Object.assign(this.element.dataset, { step, frame: ++this.paints, run: this.scene.run });
    if (--this.owed > 0 || this.timeline.playing) this.wake(0);
  }

  // Moving through time. A visitor who has paused stays paused when the run changes.

  hold(move) {
    Object.assign(this, { held: true, whole: false });
    this.timeline.playing = false;
    move();
    this.held = this.timeline.time < this.timeline.end;
    this.wake();
  }

  toggle() {
    if (this.timeline.playing) return this.hold(() => this.timeline.step(this.track, 0));
    this.play(this.timeline.time < this.timeline.end ? this.timeline.time : 0);
  }

  restart() {
    if (this.held || calm()) this.scrub(0);
    else this.play(0);
  }

  play(time) {
    Object.assign(this, { held: false, whole: false });
    Object.assign(this.timeline, { playing: true, time });
    this.wake();
  }

  step(by) {
    const lasts = (track) => track.clock.at(-1) >= this.timeline.time + (by > 0 ? 1e-12 : 0);
    const track = [this.track, ...Object.values(this.tracks)].find(lasts);
    this.hold(() => track && this.timeline.step(track, by));
  }

  scrub(share) {
    this.hold(() => {
      this.timeline.share = share;
      this.timeline.step(this.track, 0);
    });
  }

  // Changing the run.

  focusOn(index) {
    if (this.link) this.set({ focus: this.scene.racers[index].track });
    else this.show({ ...this.scene, focus: index, diagnosis: this.scene.racers[index].diagnosis });
  }

  set(changes) {
    this.commit({ kind: "set", changes });
  }

  turn(by) {
    this.commit({ kind: "turn", by });
  }

  drag(gesture) {
    this.dragging = true;
    this.send(gesture, false, { at: holdAt(gesture) });
  }

  release(gesture) {
    this.dragging = false;
    this.commit(gesture, { at: holdAt(gesture) });
  }

  commit(gesture, options = {}) {
    this.send(gesture, true, options);
  }

  send(gesture, commit, { at, onError = (message) => this.report.complain(message) }) {
    // Only a moved point changes what Plotly drew; any other drag leaves the axes where they are.
    const have = () => (commit || gesture.kind === "move" ? this.panels.map(({ still }) => still?.key) : null);
    this.link.send(
      commit,
      () => ({ gesture, have: have() }),
      async ({ error, scene, version }) => {
        this.report.complain("");
        if (error) onError(error);
        else if (commit) this.rate.complain("");
        if (scene) await this.show(scene, at);
        if (commit) this.onCommit(version, Boolean(scene));
      },
    );
  }
}

/** A dragged line is the start of the run, so the clock stays there; any other drag shows where it ends. */
const holdAt = (gesture) => (gesture.kind === "line" ? "start" : "end");
