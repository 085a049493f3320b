// One text at a time. The whole sheet is here, so the next text never waits for the server.

import { element, make, onPress, setText } from "./elements.js";
import { TextList } from "./list.js";
import { count, describeWidth, Pace } from "./progress.js";
import { ask, Outbox } from "./saving.js";
import { ThemePicker } from "./themes.js";
import { TypedScore } from "./typing.js";

const LETTERS = "abdefghijklmopqstuvwxyz"; // C, N and R have other uses
const DIGITS = 9;
const LONG_TEXT = 500;

const pace = new Pace();
const list = new TextList(show);
const drafts = new Map(); // by id, the themes of texts that have no label yet to be saved with
let sheet; // the rows, and the latest that the server said of them
let outbox;
let current; // the row on show: its `index` (past the last at the end), its answer as `seen`, and `since`
let problem = "";
let choices = []; // the buttons, each with its label and key
let score; // unless each label has a key of its own
let picker; // if the sheet has themes

const answerAt = (index) => outbox.answerOf(sheet.rows[index].id) ?? sheet.answers[index];
const labelAt = (index) => answerAt(index).label;
// What the whole text, or the theme that is being labelled, has now.
const targetsLabel = () => (picker?.target ? picker.cells[picker.target.column] : current.seen.label);
// The width is that of the whole texts' figures, and says nothing of a theme's.
const isNarrowEnough = () => sheet.intervals?.needed === 0 && !picker;

function firstUnlabelled() {
  const index = sheet.rows.findIndex((_, each) => !labelAt(each));
  return index < 0 ? sheet.rows.length : index;
}

function show(index) {
  const row = sheet.rows[index];
  current = { index, seen: row ? answerAt(index) : {}, since: performance.now() };
  const { label, ...themes } = current.seen;
  element("row").hidden = !row;
  element("themes").hidden = element("theme-step").hidden = !row || !picker;
  if (row) {
    element("text").textContent = row.text;
    element("text").classList.toggle("long", row.text.length > LONG_TEXT);
    element("aspect").textContent = row.aspect;
    element("about").hidden = !row.aspect;
    element("place").textContent = `Text ${count(index + 1)}${label ? `, labelled “${label}”` : ""}`;
  }
  picker?.reset((!label && drafts.get(row?.id)) || themes);
  scrollTo(0, 0);
  onTarget();
}

function onTarget() {
  score?.reset(targetsLabel());
  render();
}

function render() {
  const total = sheet.rows.length;
  const labels = sheet.rows.map((_, index) => labelAt(index)).filter(Boolean);
  const undecided = labels.filter((label) => label === sheet.cant_tell).length;
  const left = total - labels.length;
  const time = pace.timeFor(left);
  element("count").textContent = `${count(labels.length)} of ${count(total)} labelled`;
  const remarks = [time && `Time left: ${time}.`, undecided && `Can’t tell: ${count(undecided)}.`];
  element("time").textContent = remarks.filter(Boolean).join(" ");
  element("bar").value = labels.length / total;
  element("saving").textContent = outbox.size ? (problem ? "Not saved yet" : "Saving…") : "Saved";
  element("width").textContent = describeWidth(sheet, labels.length, left, pace);

  const lost = Object.keys(sheet.lost).filter((id) => !outbox.answerOf(id)).length;
  element("lost").hidden = !lost;
  setText("lost-count", `Another program saved the sheet without ${count(lost)} of the labels given here.`);
  element("elsewhere").hidden = !sheet.open_elsewhere;
  setText("problem", problem);

  const isAtEnd = current.index === total;
  const isDone = isAtEnd && !left && !outbox.size;
  element("end").hidden = !isDone && !isNarrowEnough();
  setText("ending", isDone ? "Every text has its label." : "The intervals are narrow enough.");
  renderMore(isDone, labels.length);

  const isWaiting = isAtEnd || Boolean(problem) || Boolean(picker?.findsNothing);
  for (const { button, label } of choices) {
    button.disabled = isWaiting || (label === sheet.cant_tell && Boolean(picker?.target));
    button.setAttribute("aria-pressed", label === targetsLabel());
  }
  element("typed").disabled = element("slider").disabled = element("not-mentioned").disabled = isWaiting;
  element("confirm").disabled = isWaiting || Boolean(score?.isEmpty);
  element("back").disabled = current.index === 0;
  element("forward").disabled = !current.seen.label && !(isAtEnd && left); // skipping would bias the audit
}

// The command for a larger sheet, once this one is full or is known to be too small.
function renderMore(isDone, labelled) {
  const { needed, labels, is_steady, at_best } = sheet.intervals ?? {};
  const isHeldBackByOtherThings = is_steady && needed === null && !at_best;
  const isTooSmall = labelled === sheet.rows.length || labels + needed > sheet.rows.length;
  element("more").hidden = !isTooSmall || isNarrowEnough() || Boolean(isHeldBackByOtherThings);
  if (isDone && !current.hasOffered) element("more").open = current.hasOffered = true; // once, so that it can be shut
  setText("extend-command", sheet.extend_command);
}

function give(label) {
  setText("notice", "");
  if (picker?.target) return picker.label(label);
  if (!current.seen.label) pace.add(performance.now() - current.since);
  save(label);
  show(firstUnlabelled());
}

function save(label) {
  const { id } = sheet.rows[current.index];
  const answer = { label, ...picker?.cells };
  outbox.add(id, answer, current.seen);
  current.seen = answer;
  drafts.delete(id);
}

// A text that has its label is saved at each change, as the labeller may just move on.
function onThemes() {
  if (current.seen.label) save(current.seen.label);
  else drafts.set(sheet.rows[current.index].id, picker.cells);
}

function restore() {
  sheet.rows.forEach(({ id }, index) => id in sheet.lost && outbox.add(id, sheet.lost[id], answerAt(index)));
  setText("notice", "");
  show(firstUnlabelled());
}

async function onState(state, refused) {
  const isReordered = state.layout_mark !== sheet.layout_mark;
  const wasEdited = state.outside_edits > sheet.outside_edits;
  const { themes } = sheet;
  sheet = isReordered ? await ask("api/sheet") : { ...sheet, ...state };
  if (JSON.stringify(themes) !== JSON.stringify(sheet.themes)) return location.reload(); // for other controls
  problem = "";
  if (refused.length) setText("notice", describeRefusals(refused));
  else if (wasEdited) setText("notice", "Another program changed the sheet. The page has taken its changes.");
  // Otherwise the text stays, as a key may be on its way for it.
  if (isReordered || refused.length) show(firstUnlabelled());
  else render();
}

function describeRefusals(refused) {
  const [{ id, answer: { label } }] = refused;
  const index = sheet.rows.findIndex((row) => row.id === id);
  const others = refused.length > 1 ? ` Nor were ${count(refused.length - 1)} more.` : "";
  if (index < 0) return `A text is no longer on the sheet, so your “${label}” was not saved.${others}`;
  const now = sheet.answers[index].label;
  const change = picker ? "was changed" : now ? `was labelled “${now}”` : "was cleared";
  const yours = picker ? "answer" : `“${label}”`;
  return `Text ${count(index + 1)} ${change} in another tab or program, so your ${yours} was not saved.${others} Go back to change it.`;
}

function onProblem(message) {
  problem = message;
  render();
}

// Points have their own digits for keys, and labels that are words are numbered from 1.
function keysFor(labels, numbers) {
  if (numbers) return numbers.map(String);
  return labels.map((_, index) => (index < DIGITS || picker ? String(index + 1) : LETTERS[index - DIGITS]));
}

function addChoices() {
  const keys = keysFor(sheet.choices, sheet.numbers);
  if (sheet.range || keys.some((key) => key?.length > 1)) addTypedScore(keys.map(Number));
  choices = sheet.choices.map((label, index) => {
    const hint = make("kbd", { hidden: Boolean(score && sheet.numbers) }, keys[index] ?? "");
    const button = make("button", {}, hint, make("bdi", {}, label));
    element("choices").append(button);
    return { button, label, key: score ? undefined : keys[index] };
  });
  element("choices").hidden = Boolean(sheet.range);
  element("cant-tell").hidden = !sheet.cant_tell;
  if (sheet.cant_tell) choices.push({ button: element("cant-tell"), label: sheet.cant_tell, key: "c" });
  for (const { button, label } of choices) onPress(button, () => give(label));
}

function addTypedScore(numbers) {
  score = new TypedScore(element("typed"), element("slider"), { ...sheet, numbers }, render);
  element("score").hidden = false;
  element("range").hidden = !sheet.range;
  [element("low").textContent, element("high").textContent] = sheet.range ?? [];
  onPress(element("confirm"), () => (score.label === null ? setText("notice", score.advice) : give(score.label)));
}

// Letters then find themes, so they are no longer keys.
function addThemes() {
  picker = new ThemePicker(sheet.themes, onTarget, onThemes);
  document.body.classList.add("with-themes");
  for (const [id, key] of Object.entries({ forward: "→", "cant-tell": "?", restore: "!" })) {
    element(id).querySelector("kbd").textContent = key;
  }
}

function keyOf(event) {
  const signs = { "?": "c", "/": "/", ...(picker && !element("lost").hidden && { "!": "r" }) };
  // By its place, a digit's key works on any keyboard layout.
  return signs[event.key] ?? /^Digit(\d)$/.exec(event.code)?.[1] ?? event.key.toLowerCase();
}

function onKey(event) {
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing || list.isOpen) return;
  if (event.repeat && event.key === "Enter") return event.preventDefault(); // on a focused button
  const hasThemes = !element("themes").hidden;
  if (hasThemes && picker.takes(event)) return;
  if (score && !element("typed").disabled && score.takes(event)) return;
  if (hasThemes && picker.takesErasing(event)) return;
  const others = { backspace: "back", arrowleft: "back", n: "forward", arrowright: "forward", "/": "open-list" };
  if (!element("lost").hidden) others.r = "restore";
  if (score && !["BUTTON", "SUMMARY"].includes(event.target.tagName)) others.enter = "confirm";
  const key = keyOf(event);
  const button = choices.find((choice) => choice.key === key)?.button ?? element(others[key]);
  if (!button) return;
  event.preventDefault();
  if (!event.repeat || button.classList.contains("plain")) button.click(); // a held key labels one text
}

async function start() {
  sheet = await ask("api/sheet");
  outbox = new Outbox(sheet.key, onState, onProblem);
  document.title = `Labelling ${sheet.name}`;
  element("command").textContent = sheet.next_command;
  if (sheet.themes.length) addThemes();
  addChoices();
  onPress(element("back"), () => show(current.index - 1));
  onPress(element("forward"), () => show(current.seen.label ? current.index + 1 : firstUnlabelled()));
  onPress(element("open-list"), () => list.open(sheet, sheet.rows.map((_, index) => answerAt(index))));
  onPress(element("restore"), restore);
  addEventListener("keydown", onKey);
  addEventListener("beforeunload", (event) => problem && outbox.size && event.preventDefault());
  element("controls").hidden = false;
  show(firstUnlabelled());
  outbox.send();
}

start().catch((error) => setText("problem", error.message));
