// Finding and making elements. A sheet's words reach the page as text alone, and never as markup.

export const element = (id) => document.getElementById(id);

// Each of `content` is an element or a text.
export function make(tag, properties, ...content) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...content);
  return made;
}

// Only if it differs, or a screen reader would say it again and a selection would be lost.
export function setText(id, text) {
  if (element(id).textContent !== text) element(id).textContent = text;
  element(id).hidden = !text;
}

export function onPress(button, act) {
  button.addEventListener("click", (event) => {
    if (event.detail) button.blur(); // or the space bar, meant to scroll, would press it again
    if (event.detail < 2 || button.classList.contains("plain")) act(); // no double click labels two texts
  });
}
