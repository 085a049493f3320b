// Sorts and searches the groups. Without it, they stand in their ranking.
const ranking = document.getElementById("ranking");
const search = ranking.querySelector("input");
const tables = [...ranking.querySelectorAll("table")];
const plain = text => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();
const byName = new Intl.Collator(undefined, { numeric: true }).compare;

search.addEventListener("input", () => {
  const wanted = plain(search.value.trim());
  const rows = tables.flatMap(table => [...table.tBodies[0].rows]);
  for (const row of rows) row.hidden = !plain(row.dataset.name).includes(wanted);
  const found = rows.filter(row => !row.hidden).length;
  ranking.querySelector("output").value = wanted ? `${found} of ${rows.length}` : "";
});

ranking.querySelector("select").addEventListener("change", event => {
  const [key, direction] = event.target.value.split(" ");
  const order = key === "name" ? byName : (a, b) => a - b;
  for (const table of tables) {
    const rows = [...table.tBodies[0].rows];
    rows.sort((a, b) => direction * order(a.dataset[key], b.dataset[key]));
    table.tBodies[0].append(...rows);
    table.parentElement.scrollTop = 0;
  }
});

ranking.querySelector(".tools").hidden = false;
