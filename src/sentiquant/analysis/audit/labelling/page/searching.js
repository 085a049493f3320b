// Type-ahead, blind to letter case, accents and punctuation.

export const plain = (text) =>
  text.normalize("NFKD").replace(/[\u0300-\u036f]/g, "").toLowerCase().replace(/[^\p{L}\p{M}\p{N}]+/gu, " ").trim();

function beginsWords(typed, text) {
  return typed.split(" ").every((start) => ` ${text}`.includes(` ${start}`));
}

// The themes that fit, the best first, and otherwise in the sheet's order.
export function themesFor(search, themes) {
  const typed = plain(search);
  if (!typed) return themes;
  const ways = [
    ({ name }) => plain(name) === typed,
    ({ name }) => plain(name).startsWith(typed),
    ({ name }) => beginsWords(typed, plain(name)),
    ({ name }) => plain(name).includes(typed),
    ({ hint }) => beginsWords(typed, plain(hint)),
  ];
  return [...new Set(ways.flatMap((fits) => themes.filter(fits)))];
}

export function isInAName(search, themes) {
  return themes.some(({ name }) => plain(name).includes(plain(search)));
}
