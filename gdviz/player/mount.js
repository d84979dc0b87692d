// The player inside Streamlit. There is one for the life of the tab, moved from page to page.

import { Link } from "./link.js";
import { Player } from "./player.js";

const SYNC_DELAY = 120; // The new run is painted, and a quick next gesture made, before the page is asked to follow.

let player;
let rerun;
let syncing;
let newest = 0; // The version of the settings that the server last reported.

function onCommit(version, painted) {
  newest = Math.max(newest, version ?? 0);
  clearTimeout(syncing);
  const synced = { at: Date.now(), token: player.link.token, version: painted ? version : null };
  syncing = setTimeout(() => rerun("synced", synced), painted ? SYNC_DELAY : 0);
}

export function mount({ data, parentElement, setStateValue }, base) {
  const { scene, token, version } = JSON.parse(new TextDecoder().decode(data));
  player ??= new Player(new Link(base), onCommit);
  rerun = setStateValue;
  if (player.link.token !== token) {
    player.link.token = token;
    player.report.complain("");
    newest = 0;
  }
  if (player.element.parentElement !== parentElement) {
    parentElement.append(player.element);
    if (!(scene ?? player.scene).present) player.scene &&= { ...player.scene, title: null }; // It plays again on arrival.
  }
  if (!scene || version < newest || player.dragging) player.refresh();
  else player.show(scene);
  newest = Math.max(newest, version);
}
