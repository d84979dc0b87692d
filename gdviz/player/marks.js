// Draws the kinds of mark that a scene can hold. It knows nothing of what they stand for.

import { clamp } from "./dom.js";
import { visiblePart } from "./projection.js";

const CORNERS = { triangle: [3, -0.25], square: [4, 0.125], diamond: [4, 0], wedge: [3, 0.25], hexagon: [6, 0] };
const UNSEEN = 1.5; // In the pixels of the screen.

/** One frame of one panel. `frame` holds the tracks, the time, the theme and what is to be shown. */
export class Pen {
  constructor(context, projection, frame) {
    Object.assign(this, { context, projection, frame, theme: frame.theme, labels: [] });
  }

  draw(marks) {
    const { context, theme } = this;
    const { left, top, width, height } = this.projection.box;
    context.save();
    context.beginPath();
    context.rect(left, top, width, height);
    context.clip();
    context.lineCap = context.lineJoin = "round";
    for (const mark of marks) {
      if (mark.paused && !this.frame.stepping) continue;
      context.strokeStyle = context.fillStyle = theme.colour(mark.colour);
      context.lineWidth = (mark.width ?? 2) * theme.scale;
      context.globalAlpha = mark.opacity ?? 1;
      this[mark.kind](mark, this.frame.tracks[mark.track]);
    }
    this.writeLabels();
    context.restore();
  }

  /** The pixel of a row; `end` is "2" for a segment's far end. */
  pixel(mark, track, row, item = 0, end = "") {
    const x = track.value(mark[`x${end}`], row, item);
    const y = track.value(mark[`y${end}`], row, item);
    return mark.z ? this.projection.pixel(x, y, track.value(mark.z, row)) : this.projection.pixel(x, y);
  }

  /** The pixel at this moment, between two rows. */
  now(mark, track, item = 0, end = "") {
    const { row, share } = track.at(this.frame.time);
    const [x, y] = this.pixel(mark, track, row, item, end);
    if (mark.hold || !share) return [x, y];
    const [nextX, nextY] = this.pixel(mark, track, row + 1, item, end);
    return [x + share * (nextX - x), y + share * (nextY - y)];
  }

  /** A line through pixels, with gaps at NaN. Moves too small to see are skipped, since a run ends in many. */
  stroke(points) {
    const {
      context,
      projection: { box },
    } = this;
    const unseen = UNSEEN / window.devicePixelRatio;
    let [last, wasInside] = [[Number.NaN, Number.NaN], false];
    context.beginPath();
    for (const point of points) {
      if (Math.abs(point[0] - last[0]) + Math.abs(point[1] - last[1]) < unseen) continue;
      const inside = this.inView(point);
      const part = inside && wasInside ? [null, point] : visiblePart(last, point, box);
      if (part?.[0]) context.moveTo(...part[0]);
      if (part) context.lineTo(...part[1]);
      else if (inside) context.moveTo(...point);
      [last, wasInside] = [point, inside];
    }
    context.stroke();
  }

  inView([x, y]) {
    const { left, top, width, height } = this.projection.box;
    return x >= left && x <= left + width && y >= top && y <= top + height;
  }

  outline([x, y], radius, shape) {
    if (!CORNERS[shape]) {
      this.context.moveTo(x + radius, y);
      this.context.arc(x, y, radius, 0, 2 * Math.PI);
      return;
    }
    const [count, turn] = CORNERS[shape];
    for (let i = 0; i < count; i++) {
      const angle = 2 * Math.PI * (turn + i / count);
      const reach = radius * (0.8 + 1.7 / count);
      this.context[i ? "lineTo" : "moveTo"](x + reach * Math.cos(angle), y + reach * Math.sin(angle));
    }
    this.context.closePath();
  }

  trail(mark, track) {
    const { context, theme, frame } = this;
    const points = Array.from(track.clock, (_, row) => this.pixel(mark, track, row));
    if (mark.ghost) {
      context.setLineDash([5 * theme.scale, 5 * theme.scale]);
      this.stroke(points);
      context.setLineDash([]);
      this.label(mark, points[Math.min(3, track.last)]);
      return;
    }
    context.lineJoin = "bevel"; // Hundreds of round corners take long to draw, and look no different.
    const head = this.now(mark, track);
    const passed = points.slice(0, frame.whole ? undefined : track.at(frame.time).row + 1);
    if (frame.ahead && passed.length < points.length) {
      context.globalAlpha = 0.25;
      context.lineWidth = theme.scale;
      this.stroke(points.slice(passed.length - 1));
      context.globalAlpha = 1;
    }
    context.lineWidth = (frame.crowded ? 1.6 : 2.2) * theme.scale;
    this.stroke(frame.whole ? passed : [...passed, head]);
    context.lineJoin = "round";
    context.beginPath();
    for (let row = 1; row < Math.min(passed.length, frame.crowded ? 0 : 120); row++) {
      const apart = Math.hypot(passed[row][0] - passed[row - 1][0], passed[row][1] - passed[row - 1][1]);
      if (apart > 6 * theme.scale) this.outline(passed[row], 2.6 * theme.scale);
    }
    context.fill();
    context.beginPath();
    this.outline(head, (frame.crowded ? 5 : 6.5) * theme.scale, mark.shape);
    context.strokeStyle = theme.colour("@paper");
    context.lineWidth = 3 * theme.scale;
    context.stroke();
    context.fill();
    this.label(mark, head);
  }

  point(mark, track) {
    const count = Math.max(track.column(mark.x).width, track.column(mark.y).width);
    this.context.beginPath();
    for (let item = 0; item < count; item++) {
      this.outline(this.now(mark, track, item), (mark.size ?? 7) * this.theme.scale, mark.shape);
    }
    this.context[mark.ring ? "stroke" : "fill"]();
  }

  segment(mark, track) {
    for (let item = 0; item < track.column(mark.x2).width; item++) {
      this.stroke([this.now(mark, track, item), this.now(mark, track, item, "2")]);
    }
  }

  /** Upright lines from fixed points to a segment. */
  ties(mark, track) {
    const [[x1, y1], [x2, y2]] = [this.now(mark, track), this.now(mark, track, 0, "2")];
    const { values: ys } = track.column(mark.py);
    this.context.beginPath();
    track.column(mark.px).values.forEach((across, i) => {
      const [x, y] = this.projection.pixel(across, ys[i]);
      this.context.moveTo(x, y);
      this.context.lineTo(x, clamp(y1 + ((x - x1) * (y2 - y1)) / (x2 - x1), -1e4, 1e4));
    });
    this.context.stroke();
  }

  arrow(mark, track) {
    const [[x1, y1], [x2, y2]] = [this.now(mark, track), this.now(mark, track, 0, "2")];
    const length = Math.hypot(x2 - x1, y2 - y1);
    if (!(length > 4)) return;
    const [angle, barb] = [Math.atan2(y2 - y1, x2 - x1), Math.min(9 * this.theme.scale, length / 2)];
    const wing = (turn) => [x2 - barb * Math.cos(angle + turn), y2 - barb * Math.sin(angle + turn)];
    this.stroke([[x1, y1], [x2, y2], wing(0.45), [x2, y2], wing(-0.45)]);
    this.label(mark, [x2, y2]);
  }

  /** An upright line across the whole plot. */
  rule(mark, track) {
    const { top, height } = this.projection.box;
    const [x] = this.projection.pixel(track.value(mark.x, 0), this.projection.value(0, top).y);
    this.stroke([
      [x, top],
      [x, top + height],
    ]);
    this.label(mark, [x, top + height / 2]);
  }

  /** A label for a place, while that place is in view. */
  text(mark, track) {
    const pixel = this.now(mark, track);
    if (this.inView(pixel)) this.label(mark, pixel);
  }

  label({ label, colour }, [x, y]) {
    if (label && !Number.isNaN(x + y)) this.labels.push({ label, colour, x, y });
  }

  /** Labels go beside their points. Those that would overlap are stacked, in the order of their points. */
  writeLabels() {
    const { context, theme } = this;
    const { left, top, width, height } = this.projection.box;
    const size = 13 * theme.scale;
    Object.assign(context, { font: `600 ${size}px ${theme.font}`, globalAlpha: 1, lineWidth: 4.5 * theme.scale });
    context.strokeStyle = theme.colour("@paper/0.9");
    const labels = this.labels.sort((a, b) => Math.round(a.y / size / 0.3) - Math.round(b.y / size / 0.3));
    const inLine = (one) => (other) => one.x < other.x + other.span && other.x < one.x + one.span;
    for (const [i, one] of labels.entries()) {
      one.span = context.measureText(one.label).width;
      const fits = one.x + size + one.span < left + width;
      one.x = clamp(fits ? one.x + 0.8 * size : one.x - 0.8 * size - one.span, left + 2, left + width - one.span - 3);
      const above = labels.slice(0, i).filter(inLine(one));
      one.y = Math.max(one.y - 0.6 * size, top + size, ...above.map(({ y }) => y + 1.1 * size));
    }
    for (const [i, one] of [...labels.entries()].reverse()) {
      const below = labels.slice(i + 1).filter(inLine(one));
      one.y = Math.min(one.y, top + height - 4, ...below.map(({ y }) => y - 1.1 * size));
      context.fillStyle = theme.colour(one.colour);
      context.strokeText(one.label, one.x, one.y);
      context.fillText(one.label, one.x, one.y);
    }
  }
}
