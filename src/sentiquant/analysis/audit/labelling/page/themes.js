// The themes that a text mentions. A few letters or a tap choose one, and the next label is for it.
// Their order is the sheet's, whatever the text, so that nothing hints at an answer.

import { element, make, onPress } from "./elements.js";
import { isInAName, plain, themesFor } from "./searching.js";

const A_LETTER = /^\p{L}$/u;
const STEPS = { ArrowDown: 1, ArrowUp: -1 };

export class ThemePicker {
  cells = {}; // the labels of the text's themes, by column
  #picked = null;
  #found = []; // the themes that fit the search
  #highlighted = null; // one of those
  #hasSearched = false; // since the last label

  // `onTarget` is told when the next label is for something else, and `onCells` when `cells` change.
  constructor(themes, onTarget, onCells) {
    Object.assign(this, { themes, onTarget, onCells, field: element("theme-search") });
    this.buttons = new Map(themes.map((theme) => [theme, this.#button(theme)]));
    this.field.addEventListener("input", () => {
      this.#hasSearched = true;
      this.#picked = null;
      this.#search();
    });
    onPress(element("not-mentioned"), () => this.label(null));
    onPress(element("theme-cancel"), () => this.#pick(null));
  }

  // The theme that the next label is for. With none, it is for the whole text.
  get target() {
    return this.#picked ?? this.#highlighted;
  }

  // A label must then wait, as it was hardly meant for the whole text.
  get findsNothing() {
    return !this.#found.length;
  }

  reset(cells) {
    this.cells = cells;
    this.#hasSearched = false;
    this.#showMentioned();
    this.#pick(null);
    element("theme-list").scrollTop = 0;
  }

  // Give the target this label, or none.
  label(label) {
    const cells = { ...this.cells, [this.target.column]: label };
    this.cells = Object.fromEntries(Object.entries(cells).filter(([, each]) => each));
    this.#hasSearched = !label; // so that one Backspace too many doesn't leave the text
    this.onCells();
    this.#showMentioned();
    this.#pick(null);
  }

  // Whether the key is for the themes. If not, it may be a label's.
  takes(event) {
    if (event.key === "Escape") {
      this.#pick(null);
      return true;
    }
    // Once a search is rubbed out, a digit is a label again.
    const isAboutToSearch = event.target === this.field && !this.#hasSearched;
    if (this.field.value || isAboutToSearch) return this.#takesWhileSearching(event);
    if (A_LETTER.test(event.key) && !event.code.startsWith("Digit")) {
      this.field.focus(); // the key then goes into it
      return true;
    }
    return false;
  }

  // Whether this Backspace or Delete is for the themes, and so doesn't go back.
  takesErasing(event) {
    if (!["Backspace", "Delete"].includes(event.key)) return false;
    if (!this.#picked) return this.#hasSearched;
    if (!event.repeat) this.label(null);
    return true;
  }

  #takesWhileSearching(event) {
    const { key } = event;
    if (key === "Tab" || (key === "Enter" && event.target.tagName === "BUTTON")) return true;
    if (key in STEPS || key === "Enter") {
      event.preventDefault();
      if (key in STEPS) this.#move(STEPS[key]);
      else if (this.#highlighted) this.#pick(this.#highlighted);
      return true;
    }
    if (this.#highlighted && this.#beginsALabel(event)) {
      this.#pick(this.#highlighted);
      return false;
    }
    this.field.focus();
    return true;
  }

  // A digit does, unless it goes on spelling a name such as "Q2". A sign does before a score.
  #beginsALabel({ key, code, shiftKey }) {
    const longer = this.field.value + key;
    if (/^[.,+−-]$/.test(key)) {
      const isSpelt = this.themes.some(({ name }) => name.toLowerCase().includes(longer.toLowerCase()));
      return !element("score").hidden && !isSpelt;
    }
    const isDigit = /^\d$/.test(key) || (code.startsWith("Digit") && !shiftKey);
    const spellsAName = plain(key) && plain(this.field.value) && isInAName(longer, this.themes);
    return isDigit && !spellsAName;
  }

  #pick(theme) {
    this.#picked = theme;
    this.field.value = "";
    this.field.blur(); // a phone's keyboard would cover the labels
    this.#search();
  }

  #search() {
    this.#found = themesFor(this.field.value, this.themes);
    this.#highlighted = (this.field.value.trim() && this.#found[0]) || null;
    element("theme-list").replaceChildren(...this.#found.map((theme) => this.buttons.get(theme)));
    element("no-theme").hidden = !this.findsNothing;
    this.#showTarget();
  }

  #move(step) {
    const place = this.#found.indexOf(this.#highlighted) + step;
    this.#picked = null;
    this.#highlighted = this.#found[Math.max(place, 0)] ?? this.#highlighted;
    this.buttons.get(this.#highlighted)?.scrollIntoView({ block: "nearest" });
    this.#showTarget();
  }

  #showTarget() {
    for (const [theme, button] of this.buttons) {
      button.setAttribute("aria-pressed", theme === this.target);
      button.classList.toggle("mentioned", theme.column in this.cells);
    }
    element("for-theme").hidden = element("theme-actions").hidden = !this.target;
    element("for-text").hidden = Boolean(this.target);
    element("target").textContent = this.target?.name ?? "";
    element("target-hint").textContent = this.target?.hint ?? "";
    this.onTarget();
  }

  #showMentioned() {
    const mentioned = this.themes.filter(({ column }) => column in this.cells);
    const chips = mentioned.map((theme) => {
      const chip = make("button", {}, make("bdi", {}, theme.name), ": ", make("strong", {}, this.cells[theme.column]));
      onPress(chip, () => this.#pick(theme));
      return chip;
    });
    element("mentioned").replaceChildren(...chips);
  }

  #button(theme) {
    const button = make("button", { title: theme.hint }, make("bdi", {}, theme.name));
    if (theme.hint) button.append(make("small", { dir: "auto" }, theme.hint));
    onPress(button, () => this.#pick(theme));
    return button;
  }
}
