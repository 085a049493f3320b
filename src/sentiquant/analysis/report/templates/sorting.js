// Sorts and searches the groups. Without it, they stand in their ranking.
const ranking = document.getElementById("ranking");
const search = ranking.querySelector("input");
const sort = ranking.querySelector("select");
const plain = text => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();
const byName = new Intl.Collator(undefined, { numeric: true }).compare;

const tables = [...ranking.querySelectorAll("tbody")].map(body => ({
  body,
  groups: [...body.rows].map((row, rank) => ({
    row,
    rank,
    name: row.querySelector("a").textContent,
    rows: Number(row.lastElementChild.textContent.replaceAll(",", "")),
  })),
}));

function showMatches() {
  const wanted = plain(search.value.trim());
  const groups = tables.flatMap(table => table.groups);
  const found = groups.filter(({ row, name }) => !row.classList.toggle("unmatched", !plain(name).includes(wanted)));
  ranking.querySelector("output").value = wanted ? `${found.length} of ${groups.length}` : "";
}

function putInOrder() {
  const [key, direction] = sort.value.split(" ");
  const order = key === "name" ? byName : (a, b) => a - b;
  for (const { body, groups } of tables) {
    groups.sort((a, b) => direction * order(a[key], b[key]));
    body.append(...groups.map(group => group.row));
    body.closest("div").scrollTop = 0;
  }
  document.getElementById("order").textContent = sort.selectedOptions[0].dataset.caption;
}

search.addEventListener("input", showMatches);
sort.addEventListener("change", putInOrder);
// After Back, a browser fills the controls in again, and fires no event of theirs.
addEventListener("pageshow", () => setTimeout(() => { showMatches(); putInOrder(); }));
ranking.querySelector(".tools").hidden = false;
