// One text at a time. The whole sheet is here, so the next text never waits for the server.
// A sheet's words reach the page through `textContent` alone.

import { count, describeWidth, Pace } from "./progress.js";
import { ask, Outbox } from "./saving.js";
import { TypedScore } from "./typing.js";

const LETTERS = "abdefghijklmopqstuvwxyz"; // C, N and R have other uses
const LONG_TEXT = 500;

const element = (id) => document.getElementById(id);
const pace = new Pace();
let sheet; // the rows, and the latest that the server said of them
let outbox;
let current; // the row on show: its `index` (past the last at the end), its label as `seen`, and `since`
let problem = "";
let choices = []; // the buttons, each with its label and key
let score; // unless each label has a key of its own

const labelAt = (index) => outbox.labelOf(sheet.rows[index].id) ?? sheet.labels[index];

function firstUnlabelled() {
  const index = sheet.rows.findIndex((_, each) => !labelAt(each));
  return index < 0 ? sheet.rows.length : index;
}

function show(index) {
  const row = sheet.rows[index];
  current = { index, seen: row ? labelAt(index) : "", since: performance.now() };
  element("row").hidden = !row;
  if (row) {
    element("text").textContent = row.text;
    element("text").classList.toggle("long", row.text.length > LONG_TEXT);
    element("aspect").textContent = row.aspect;
    element("about").hidden = !row.aspect;
    const labelled = current.seen && `, labelled “${current.seen}”`;
    element("place").textContent = `Text ${count(index + 1)}${labelled}`;
  }
  score?.reset(current.seen);
  scrollTo(0, 0);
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
  element("width").textContent = describeWidth(sheet.intervals, labels.length, left, pace);

  const lost = Object.keys(sheet.lost).filter((id) => !outbox.labelOf(id)).length;
  element("lost").hidden = !lost;
  setText("lost-count", `Another program saved the sheet without ${count(lost)} of the labels given here.`);
  element("elsewhere").hidden = !sheet.open_elsewhere;
  setText("problem", problem);

  const isAtEnd = current.index === total;
  const isDone = isAtEnd && !left && !outbox.size;
  element("end").hidden = !isDone && sheet.intervals?.needed !== 0;
  setText("ending", isDone ? "Every text has its label." : "The intervals are narrow enough.");

  for (const { button, label } of choices) {
    button.disabled = isAtEnd || Boolean(problem);
    button.setAttribute("aria-pressed", label === current.seen);
  }
  element("typed").disabled = element("slider").disabled = isAtEnd || Boolean(problem);
  element("confirm").disabled = element("typed").disabled || Boolean(score?.isEmpty);
  element("back").disabled = current.index === 0;
  element("forward").disabled = !current.seen && !(isAtEnd && left); // skipping would bias the audit
}

// Only if it differs, or a screen reader would say it again and a selection would be lost.
function setText(id, text) {
  if (element(id).textContent !== text) element(id).textContent = text;
  element(id).hidden = !text;
}

function give(label) {
  if (!current.seen) pace.add(performance.now() - current.since);
  outbox.add(sheet.rows[current.index].id, label, current.seen);
  setText("notice", "");
  show(firstUnlabelled());
}

function restore() {
  sheet.rows.forEach(({ id }, index) => id in sheet.lost && outbox.add(id, sheet.lost[id], labelAt(index)));
  setText("notice", "");
  show(firstUnlabelled());
}

async function onState(state, refused) {
  const isReordered = state.rows_mark !== sheet.rows_mark;
  const wasEdited = state.outside_edits > sheet.outside_edits;
  sheet = isReordered ? await ask("api/sheet") : { ...sheet, ...state };
  problem = "";
  if (refused.length) setText("notice", describeRefusals(refused));
  else if (wasEdited) setText("notice", "Another program changed the sheet. The page has taken its changes.");
  // Otherwise the text stays, as a key may be on its way for it.
  if (isReordered || refused.length) show(firstUnlabelled());
  else render();
}

function describeRefusals(refused) {
  const [{ id, label }] = refused;
  const index = sheet.rows.findIndex((row) => row.id === id);
  const others = refused.length > 1 ? ` Nor were ${count(refused.length - 1)} more.` : "";
  if (index < 0) return `A text is no longer on the sheet, so your “${label}” was not saved.${others}`;
  const change = sheet.labels[index] ? `was labelled “${sheet.labels[index]}”` : "was cleared";
  return `Text ${count(index + 1)} ${change} in another tab or program, so your “${label}” was not saved.${others} Go back to change it.`;
}

function onProblem(message) {
  problem = message;
  render();
}

// Points have their own digits for keys, and labels that are words are numbered from 1.
function keysFor(labels, numbers) {
  if (numbers) return numbers.map(String);
  return labels.map((_, index) => (index < 9 ? String(index + 1) : LETTERS[index - 9]));
}

function addChoices() {
  const keys = score ? [] : keysFor(sheet.choices, sheet.numbers);
  choices = sheet.choices.map((label, index) => {
    const [button, hint, name] = ["button", "kbd", "bdi"].map((tag) => document.createElement(tag));
    hint.textContent = keys[index];
    hint.hidden = Boolean(score);
    name.textContent = label;
    button.append(hint, name);
    element("choices").append(button);
    return { button, label, key: keys[index] };
  });
  element("choices").hidden = Boolean(sheet.range);
  element("cant-tell").hidden = !sheet.cant_tell;
  if (sheet.cant_tell) choices.push({ button: element("cant-tell"), label: sheet.cant_tell, key: "c" });
  for (const { button, label } of choices) onPress(button, () => give(label));
}

function addTypedScore() {
  score = new TypedScore(element("typed"), element("slider"), sheet, render);
  element("score").hidden = false;
  element("range").hidden = !sheet.range;
  [element("low").textContent, element("high").textContent] = sheet.range ?? [];
  onPress(element("confirm"), () => (score.label === null ? setText("notice", score.advice) : give(score.label)));
}

function onPress(button, act) {
  button.addEventListener("click", (event) => {
    if (event.detail) button.blur(); // or the space bar, meant to scroll, would press it again
    if (event.detail < 2 || button.classList.contains("plain")) act(); // no double click labels two texts
  });
}

function onKey(event) {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.repeat && event.key === "Enter") return event.preventDefault(); // on a focused button
  // By its place, a digit's key works on any keyboard layout.
  const key = event.key === "?" ? "c" : (/^Digit(\d)$/.exec(event.code)?.[1] ?? event.key.toLowerCase());
  if (score && !element("typed").disabled && score.takes(event)) return;
  const others = { backspace: "back", arrowleft: "back", n: "forward", arrowright: "forward" };
  if (!element("lost").hidden) others.r = "restore";
  if (score && event.target.tagName !== "BUTTON") others.enter = "confirm";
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
  if (sheet.range || sheet.numbers?.some((number) => !/^\d$/.test(number))) addTypedScore();
  addChoices();
  onPress(element("back"), () => show(current.index - 1));
  onPress(element("forward"), () => show(current.seen ? current.index + 1 : firstUnlabelled()));
  onPress(element("restore"), restore);
  addEventListener("keydown", onKey);
  addEventListener("beforeunload", (event) => problem && outbox.size && event.preventDefault());
  element("controls").hidden = false;
  show(firstUnlabelled());
  outbox.send();
}

start().catch((error) => setText("problem", error.message));
