// The player in an exported page, with its scene beside it and no server.

import { Player } from "./player.js";

const player = new Player();
document.body.append(player.element);
player.show(JSON.parse(document.getElementById("scene").textContent));
matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => player.refresh());
