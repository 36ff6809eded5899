
function startOverview() {
  const table = one("#papers");
  const rows = all("tbody tr", table);
  const nameOf = (row) => one("a", row).textContent;
  let most = Number(table.dataset.first);

  function filter() {
    const wanted = one("#search").value.trim().toLowerCase();
    let found = 0;
    for (const row of rows) {
      const matches = `${nameOf(row)} ${row.dataset.documents}`.toLowerCase().includes(wanted);
      row.classList.toggle("beyond", !matches || ++found > most);
    }
    one("#all").hidden = found <= most;
    one("#none").hidden = found > 0;
  }

  function sortBy(button) {
    const heading = button.parentElement;
    const was = heading.getAttribute("aria-sort");
    const descends = was ? was === "ascending" : "descending" in button.dataset;
    const collator = new Intl.Collator(document.documentElement.lang, { numeric: true });
    const valueOf = (row) => row.cells[heading.cellIndex].dataset.value;
    const order = (a, b) =>
      valueOf(a) ? valueOf(a) - valueOf(b) : collator.compare(nameOf(a), nameOf(b));
    for (const other of all("th", table)) other.removeAttribute("aria-sort");
    heading.setAttribute("aria-sort", descends ? "descending" : "ascending");
    rows.sort((a, b) => (descends ? order(b, a) : order(a, b)));
    for (const row of rows) table.tBodies[0].append(row);
    filter();
  }

  function showDismissals() {
    for (const row of rows) {
      const state = storage.read(row.dataset.key);
      const note = state?.dismissed.length ? `${row.dataset.lead ?? ""} → ${percent(state.ratio)}` : "";
      one(".reviewed", row).textContent = note.trim();
    }
  }

  for (const button of all("th button", table)) button.onclick = () => sortBy(button);
  one("#search").oninput = filter;
  one("#all").onclick = () => {
    most = Infinity;
    filter();
  };
  addEventListener("pageshow", showDismissals);
}
