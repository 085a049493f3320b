// A score that takes several keys, such as -0.9 or 10. It is stored only once Enter confirms it.

const NUMBER = /^[+-]?(\d+\.?\d*|\.\d+)$/;
const NUMBER_KEY = /^[\d.,+−-]$/;

export class TypedScore {
  wasEdited = false; // since this text was shown

  // `slider` is for a range. Without one, `numbers` has a number for each of the `choices`.
  constructor(field, slider, { range, choices, numbers }, onChange) {
    Object.assign(this, { field, slider, range, choices, numbers });
    const edited = () => {
      this.wasEdited = true;
      onChange();
    };
    field.addEventListener("input", () => {
      if (range && this.label !== null) slider.value = this.label;
      edited();
    });
    if (!range) return;
    const [low, high] = range;
    Object.assign(slider, { min: low, max: high, step: 10 ** Math.floor(Math.log10((high - low) / 20)) });
    for (const kind of ["input", "click"]) {
      slider.addEventListener(kind, () => {
        field.value = slider.value;
        edited();
      });
    }
  }

  get isEmpty() {
    return !this.field.value.trim();
  }

  // What was typed, as a label of the scale, or null if it is none.
  get label() {
    const typed = this.field.value.trim().replace(",", ".").replace("−", "-");
    if (!NUMBER.test(typed)) return null;
    const number = Number(typed);
    if (!this.range) return this.choices[this.numbers.indexOf(number)] ?? null;
    return this.range[0] <= number && number <= this.range[1] ? String(number) : null;
  }

  get advice() {
    const allowed = this.range ? `a number from ${this.range.join(" to ")}` : `one of ${this.numbers.join(", ")}`;
    return `“${this.field.value}” was not saved. Type ${allowed}.`;
  }

  // For a new text. The field starts empty, so that a second Enter has nothing to store.
  reset(earlierLabel) {
    this.field.value = "";
    this.wasEdited = false;
    if (!this.range) return;
    const earlier = parseFloat(earlierLabel);
    this.slider.value = Number.isNaN(earlier) ? (this.range[0] + this.range[1]) / 2 : earlier;
  }

  // Whether the key is for the score. Once anything is typed, Backspace never leaves the text.
  takes(event) {
    const isArrow = event.key === "ArrowLeft" || event.key === "ArrowRight";
    if (this.range && isArrow) {
      event.preventDefault();
      this.slider.stepUp(event.key === "ArrowLeft" ? -1 : 1);
      this.slider.dispatchEvent(new Event("input"));
      return true;
    }
    const edits = this.wasEdited && (isArrow || event.key === "Backspace");
    if (!edits && !NUMBER_KEY.test(event.key)) return false;
    this.field.focus(); // the key then goes into it
    return true;
  }
}
