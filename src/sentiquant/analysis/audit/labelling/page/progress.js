// The time that is left, and the intervals' width, in words.

const RECENT = 30; // labels that set the pace
const FEWEST = 3;
const A_BREAK_MS = 120_000;

export const count = (number) => number.toLocaleString("en");

export class Pace {
  #durations = [];

  add(milliseconds) {
    if (milliseconds < A_BREAK_MS) this.#durations = [...this.#durations, milliseconds].slice(-RECENT);
  }

  // Such as "about 4 min", or nothing until the pace is known.
  timeFor(labels) {
    if (this.#durations.length < FEWEST || !labels) return "";
    const mean = this.#durations.reduce((sum, each) => sum + each) / this.#durations.length;
    const minutes = (labels * mean) / 60_000;
    if (minutes < 1) return "under a minute";
    return minutes < 100 ? `about ${Math.round(minutes)} min` : `about ${Math.round(minutes / 60)} hours`;
  }
}

// `intervals` is null without a file, and empty until the server has worked them out.
export function describeWidth({ intervals, themes }, labelled, left, pace) {
  if (!intervals) return "";
  const { problem, labels_to_start, labels, known, aim, at_best, is_steady, needed } = intervals;
  if (problem) return `The intervals can’t be worked out yet. ${problem}`;
  if (labelled < labels_to_start) return `After ${labels_to_start} labels, this line says how well the figures are known.`;
  if (!labels) return "Working out how well the figures are known…";
  const now = `With ${count(labels)} labels, ${known}`;
  const onStopping = themes.length ? "A theme has fewer texts, so more labels still help the themes." : "You can stop.";
  if (needed === 0) return `${now}, which is within ${aim}. ${onStopping}`;
  if (at_best) return `${now}. The file has too few rows for ${aim}: with every row labelled, it would be ${at_best}.`;
  if (!is_steady) return `${now}. It is too early to say how many more would make that ${aim}.`;
  if (needed === null) return `${now}. More labels on this sheet can’t make that ${aim}; quantify says why.`;
  const more = Math.max(needed - (labelled - labels), 1);
  const cost = more > left ? "more than this sheet has left" : pace.timeFor(more);
  return `${now}. About ${count(more)} more labels would make that ${aim}${cost && ` (${cost})`}.`;
}
