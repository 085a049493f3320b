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

export function describeWidth(intervals, labelled, left, pace) {
  if (!intervals) return "";
  if (intervals.problem) return `The intervals can’t be worked out yet. ${intervals.problem}`;
  if (!intervals.labels) {
    return labelled ? "Working out how wide the intervals are…" : "The intervals’ width shows after a few labels.";
  }
  const { aim, width, needed, least, labels, of_shares } = intervals;
  const margin = (whole) => `±${+(50 * whole).toFixed(1)}${of_shares ? " points" : "% of the scale"}`;
  const now = `With ${count(labels)} labels, the ${of_shares ? "shares" : "means"} are known to about ${margin(width)}`;
  if (needed === 0) return `${now}, which is within ${margin(aim)}. You can stop.`;
  if (least >= aim) return `${now}. The file has too few rows for ${margin(aim)}: with every row labelled, it would be ${margin(least)}.`;
  if (needed === null) return `${now}. More labels on this sheet can’t make that ${margin(aim)}; quantify says why.`;
  const more = Math.max(needed - (labelled - labels), 1);
  const cost = more > left ? "more than this sheet has left" : pace.timeFor(more);
  return `${now}. About ${count(more)} more labels would make that ${margin(aim)}${cost && ` (${cost})`}.`;
}
