// Small helpers for building elements. Text only ever goes in as text.

/** An element. Keys that start with "on" are listeners, the rest are attributes. */
export function h(tag, attributes = {}, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else element.setAttribute(name, value);
  }
  element.append(...children);
  return element;
}

const ICONS = {
  play: "M8 5v14l11-7z",
  pause: "M6 5h4v14H6zm8 0h4v14h-4z",
  back: "M6 6h2v12H6zm3.5 6 8.5 6V6z",
  forward: "M6 18l8.5-6L6 6zM16 6h2v12h-2z",
  restart: "M12 5V2L7 6l5 4V7a6 6 0 1 1-6 6H4a8 8 0 1 0 8-8z",
  pin: "M8 3h8v2h-1v6l3 3v2h-5v6h-2v-6H6v-2l3-3V5H8z",
  save: "M11 4h2v8l3-3 1.4 1.4L12 16l-5.4-5.6L8 9l3 3zM5 18h14v2H5z",
  present: "M4 4h6v2H6v4H4zm10 0h6v6h-2V6h-4zM4 14h2v4h4v2H4zm14 0h2v6h-6v-2h4z",
  previous: "M15 5l1.4 1.4L10.8 12l5.6 5.6L15 19l-7-7z",
  next: "M9 5 7.6 6.4l5.6 5.6-5.6 5.6L9 19l7-7z",
};

export function setIcon(button, icon, label) {
  if (button.getAttribute("aria-label") === label) return button;
  button.innerHTML = `<svg viewBox="0 0 24 24" aria-hidden="true"><path d="${ICONS[icon]}"/></svg>`;
  button.setAttribute("aria-label", label);
  button.title = label;
  return button;
}

export const iconButton = (icon, label, onclick) =>
  setIcon(h("button", { type: "button", class: "gd-icon", onclick }), icon, label);

export function setText(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

export const clamp = (value, low, high) => Math.min(Math.max(value, low), high);

/** A number to a few significant digits. */
export function figure(value, digits = 4) {
  const size = Math.abs(value);
  const rounded = Number(value.toPrecision(digits));
  const plain = size === 0 || (size >= 1e-4 && size < 1e7);
  return (plain ? String(rounded) : value.toExponential(digits - 2).replace("+", "")).replaceAll("-", "−");
}
