// Keeps the address bar and the state in step, for a host that owns the whole window.

import { _ } from "./i18n.js";
import { LanguageSwitch } from "./language.js";

const TABLE_IN_LINK = /[#&]table=([\w-]*)/;
const RETRY_DELAY = 1000;

/** A table that came in a link becomes one of the tab's files, as if the visitor had uploaded the one it asks for. */
async function uploadTableInLink(player, packed) {
  const { tab } = player;
  await tab.settled;
  const asked = new URLSearchParams(tab.state?.address.split("?")[1]);
  if (!asked.has("digest") || asked.get("digest") in tab.state.files) return;
  try {
    const bytes = Uint8Array.from(atob(packed.replaceAll("-", "+").replaceAll("_", "/")), (one) => one.charCodeAt(0));
    const table = await new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"))).blob();
    tab.upload(new File([table], asked.get("file")));
  } catch {
    player.showMessages([_("The table in this link is damaged. The link may have been cut short.")], true);
  }
}

/**
 * `host.read()` is the address in the bar, `host.write(address, replace)` puts one there, and `host.addressOf(link)`
 * is where a link leads, if that is one of our pages. `host.writtenLate()` is told if the bar has had to catch up.
 * Returns the switch between `host.languages`, for the host to put in its header.
 */
export function followAddresses(player, host) {
  const languages = new LanguageSwitch(host);
  const open = (address, replace) => {
    for (const dialog of player.element.querySelectorAll("dialog[open]")) dialog.close(); // It is about the last run.
    player.commit({ kind: "open", address: languages.take(address) }, { replace });
  };
  let retry;
  // Safari throws after 100 changes of address in a short time. The newest one is written once it allows that again.
  const write = (address, replace) => {
    clearTimeout(retry);
    try {
      if (address !== host.read()) host.write(address, replace);
      return true;
    } catch {
      retry = setTimeout(() => write(address, replace) && host.writtenLate?.(), RETRY_DELAY);
      return false;
    }
  };
  const arrive = () => {
    clearTimeout(retry);
    const [, packed] = location.hash.match(TABLE_IN_LINK) ?? [];
    open(host.read(), true);
    if (packed) uploadTableInLink(player, packed);
  };
  player.listeners.push(({ state }, { replace }) => write(languages.addTo(state.address), replace));
  window.addEventListener("popstate", ({ isTrusted }) => isTrusted && arrive());
  const onClick = (event) => {
    if (event.button || event.ctrlKey || event.metaKey || event.shiftKey) return;
    const [link, button] = ["a[href]", "[data-action]"].map((kind) => event.target.closest?.(kind));
    const address = link && !link.download && host.addressOf(link);
    const action = button && JSON.parse(button.dataset.action);
    if (action?.kind === "save") player.bar.save.saveBuilt(action.what);
    else if (action) player.commit(action);
    if (!address) return;
    event.preventDefault();
    event.stopPropagation();
    open(address, false);
    host.navigated?.();
  };
  window.addEventListener("click", onClick, { capture: true });
  arrive();
  return languages.element;
}
