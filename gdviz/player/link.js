// The line to the server. Gestures go one at a time and in order; while one is out, only the newest preview waits.

const OFFLINE = { error: "The server cannot be reached. What is on screen still plays." };

export class Link {
  queue = [];

  constructor(base) {
    this.base = base;
  }

  post(route, body) {
    return fetch(new URL(route, this.base), { method: "POST", body: JSON.stringify({ token: this.token, ...body }) });
  }

  async ask(route, body) {
    try {
      return await (await this.post(route, body)).json();
    } catch {
      return OFFLINE;
    }
  }

  step(step) {
    return this.ask("step", { step });
  }

  /** `body` is called when its turn comes, and `heed` gets the answer. The next preview goes out meanwhile. */
  async send(commit, body, heed) {
    this.queue = [...this.queue.filter((waiting) => waiting.commit), { commit, body, heed }];
    if (this.busy) return;
    this.busy = true;
    try {
      while (this.queue.length) {
        const next = this.queue.shift();
        const body = next.body();
        const heeded = next.heed(await this.ask("gesture", { commit: next.commit, ...body }));
        if (body.have) await heeded; // It may bring figures, which the next gesture must know of.
      }
    } finally {
      this.busy = false;
    }
  }

  /** A file that the server builds, and its name. */
  async file(kind) {
    const response = await this.post("export", { kind }).catch(() => Promise.reject(new Error(OFFLINE.error)));
    const name = response.headers.get("X-File-Name");
    if (!name) throw new Error((await response.json()).error);
    return [await response.blob(), name];
  }
}
