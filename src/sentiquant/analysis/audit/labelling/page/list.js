// A list from which to jump to any labelled text. Of the others it has only the next one, as
// choosing among them would bias the audit.

import { element, make } from "./elements.js";
import { count } from "./progress.js";
import { plain } from "./searching.js";

const MOST_SHOWN = 200;
const LONGEST_TEXT = 200;

export class TextList {
  #entries = [];
  #filters = new Map(); // by their names in the drop-down

  constructor(onChoice) {
    this.onChoice = onChoice;
    element("list-search").addEventListener("input", () => this.#show());
    element("list-filter").addEventListener("change", () => this.#show());
    element("list-close").addEventListener("click", () => element("list").close());
  }

  get isOpen() {
    return element("list").open;
  }

  // `answers` has one for each of the sheet's rows.
  open({ rows, choices, cant_tell, themes }, answers) {
    const next = answers.findIndex((answer) => !answer.label);
    const entries = rows.map(({ text }, index) => ({ index, text, answer: answers[index] }));
    this.#entries = entries.filter(({ index, answer }) => answer.label || index === next);
    this.#offer([
      ["All texts", () => true],
      ...[cant_tell, ...choices].filter(Boolean).map((label) => [`Label: ${label}`, (answer) => answer.label === label]),
      ...themes.map(({ name, column }) => [`Theme: ${name}`, (answer) => column in answer]),
    ]);
    this.#show();
    element("list").showModal();
  }

  // The last choice stays, so that the "can't tell" texts can be worked through. No counts are
  // shown, as the shares so far would sway the labels.
  #offer(filters) {
    const chosen = element("list-filter").value;
    this.#filters = new Map(filters);
    const inUse = filters.filter(([, keeps]) => this.#entries.some(({ answer }) => keeps(answer)));
    const options = inUse.map(([name]) => make("option", { value: name, selected: name === chosen }, name));
    element("list-filter").replaceChildren(...options);
  }

  #show() {
    const keeps = this.#filters.get(element("list-filter").value);
    const typed = plain(element("list-search").value);
    const fits = ({ index, text }) => !typed || typed === String(index + 1) || plain(text).includes(typed);
    const found = this.#entries.filter((entry) => keeps(entry.answer) && fits(entry));
    element("list-rows").replaceChildren(...found.slice(0, MOST_SHOWN).map((entry) => this.#button(entry)));
    const more = found.length - MOST_SHOWN;
    element("list-more").textContent = more > 0 ? `Search to find the other ${count(more)}.` : found.length ? "" : "No text fits.";
  }

  #button({ index, text, answer }) {
    const button = make(
      "button",
      {},
      make("span", { className: "quiet" }, count(index + 1)),
      make("span", { dir: "auto" }, text.slice(0, LONGEST_TEXT)),
      make("strong", {}, answer.label ?? "next"),
    );
    button.addEventListener("click", () => {
      element("list").close();
      this.onChoice(index);
    });
    return button;
  }
}
