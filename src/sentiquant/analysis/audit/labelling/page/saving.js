// Answers on their way to the sheet. Each waits in the browser's storage until the server has it.
// An answer is a row's filled cells: its `label`, and one for each theme's column.

const POLL_MS = 1500;
const TOKEN = new URLSearchParams(location.search).get("token") ?? "";

export class Outbox {
  #waiting = new Map(); // by id
  #sending = false;
  #timer;

  // `onState` gets each answer with the changes that it refused, and `onProblem` each failure.
  constructor(key, onState, onProblem) {
    Object.assign(this, { key, onState, onProblem });
    withStorage((storage) => {
      for (const [name, stored] of Object.entries(storage)) {
        if (name.startsWith(`${key} `)) {
          const change = JSON.parse(stored);
          this.#waiting.set(change.id, change);
        }
      }
    });
  }

  get size() {
    return this.#waiting.size;
  }

  answerOf(id) {
    return this.#waiting.get(id)?.answer;
  }

  // `seen` is what the row showed. The server replaces nothing else.
  add(id, answer, seen) {
    const replaces = [...(this.#waiting.get(id)?.replaces ?? []), seen];
    const change = { id, answer, replaces };
    this.#waiting.set(id, change);
    withStorage((storage) => storage.setItem(`${this.key} ${id}`, JSON.stringify(change)));
    queueMicrotask(() => this.send());
  }

  async send() {
    if (this.#sending) return;
    this.#sending = true;
    clearTimeout(this.#timer);
    const changes = [...this.#waiting.values()];
    let delay = POLL_MS;
    try {
      const state = await ask("api/labels", { key: this.key, changes });
      changes.forEach((change) => this.#forget(change));
      await this.onState(state, changes.filter((change) => state.refused.includes(change.id)));
      if (this.size) delay = 0;
    } catch (error) {
      this.onProblem(error.message);
    }
    this.#sending = false;
    if (delay) this.#timer = setTimeout(() => this.send(), delay);
    else this.send();
  }

  #forget(change) {
    if (this.#waiting.get(change.id) !== change) return; // it was corrected on the way
    this.#waiting.delete(change.id);
    withStorage((storage) => storage.removeItem(`${this.key} ${change.id}`));
  }
}

export async function ask(path, body) {
  const posting = { method: "POST", headers: { "Content-Type": "application/json" } };
  const address = `${path}?${new URLSearchParams({ token: TOKEN })}`;
  const response = await fetch(address, body && { ...posting, body: JSON.stringify(body) }).catch(() => {
    throw new Error("The server has stopped. Run `sentiquant label` again, and open the address that it prints.");
  });
  const answer = await response.json().catch(() => ({}));
  if (!response.ok) throw new Error(answer.problem ?? `The server answered ${response.status}.`);
  return answer;
}

function withStorage(use) {
  try {
    use(localStorage);
  } catch {
    // It is turned off or full. A label then waits in memory alone.
  }
}
