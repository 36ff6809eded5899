
function startPaper() {
  const untouched = document.documentElement.cloneNode(true);
  const data = JSON.parse(one("#data").textContent);
  const review = new Review(data);
  const pieces = all("[data-piece]");
  const startOf = (passage) => data.passages[passage].pieces[0];
  const leadOf = (piece) => review.standing(piece)[0] ?? review.over[piece][0];
  let current = null;
  let stops = []; // The passages that the text shows, in its order.

  function showShare(row, ratio) {
    one(".share b", row).textContent = percent(ratio);
    one(".share i", row).style.setProperty("--share", Math.max(ratio, 0));
  }

  function showFigures() {
    const figures = review.figures();
    for (const figure of all("[data-ratio]")) {
      figure.dataset.whole ??= figure.textContent;
      const ratio = percent(figures[figure.dataset.ratio]);
      figure.textContent = review.dismissed.size ? ratio : figure.dataset.whole;
    }
    for (const row of all("[data-part]")) showShare(row, figures.byPart[row.dataset.part]);
    for (const row of all("[data-source]")) {
      const isDismissed = review.isGone(Number(row.dataset.source));
      showShare(row, figures.bySource[row.dataset.source]);
      row.classList.toggle("dismissed", isDismissed);
      one(".toggle", row).setAttribute("aria-pressed", isDismissed);
    }
    one("#dismissed").hidden = !review.dismissed.size;
    one("#dismissed b").textContent = review.dismissed.size;
  }

  function paint() {
    const leads = new Set();
    const marks = document.createDocumentFragment();
    let before = 0;
    pieces.forEach((piece, at) => {
      const lead = data.fixed[at] === "left-out" ? undefined : leadOf(at);
      if (lead !== undefined) {
        const { kind, source } = data.passages[lead];
        const look = data.fixed[at] || (data.sources[source].own ? "own" : kind);
        const shown = review.dismissed.has(lead) ? "dismissed" : look;
        piece.className = `${shown} passage`;
        if (leads.has(lead) || look === "own") delete piece.dataset.badge;
        else piece.dataset.badge = source + 1;
        if (look !== "own") leads.add(lead);
        const mark = marks.appendChild(make("i", shown));
        mark.style.left = `${(100 * before) / review.total}%`;
        mark.style.width = `${(100 * data.counted[at]) / review.total}%`;
        mark.onclick = () => select(lead, piece);
      }
      before += data.counted[at];
    });
    stops = [...leads];
    one("#strip").replaceChildren(marks);
    showFigures();
    select(current);
  }

  function select(passage, target) {
    current = passage;
    for (const piece of all(".current")) piece.classList.remove("current");
    one("#panel").classList.toggle("open", passage !== null);
    one("#position").textContent = `${stops.indexOf(passage) + 1 || "–"} / ${stops.length}`;
    one("#exhibit").replaceChildren();
    if (passage === null) return;
    const shown = data.passages[passage];
    for (const piece of pieces.slice(...shown.pieces)) piece.classList.add("current");
    one("#exhibit").append(exhibitOf(data, shown, pieces, false), otherSources(passage));
    one("#dismiss").setAttribute("aria-pressed", review.dismissed.has(passage));
    const line = one("#exhibit .program .matched");
    one("#exhibit").scrollTop = line ? line.offsetTop - 40 : 0;
    target?.scrollIntoView({ block: "start" });
  }

  function overlapping(passage) {
    return [...new Set(review.over.slice(...data.passages[passage].pieces).flat())];
  }

  function otherSources(passage) {
    const others = overlapping(passage).filter((other) => other !== passage);
    const buttons = others.map((other) => {
      const { source } = data.passages[other];
      const button = make("button", "button", `${source + 1} · ${data.sources[source].name}`);
      button.classList.toggle("dismissed", review.dismissed.has(other));
      button.onclick = () => select(other);
      return button;
    });
    return others.length ? make("p", "also small", one("#words").dataset.also, ...buttons) : "";
  }

  function stepAmong(passages, by) {
    const from = passages.includes(current) || current === null ? current : leadOf(startOf(current));
    const at = passages.indexOf(from);
    const passage = passages.at(at < 0 ? Math.min(by, 0) : (at + by) % passages.length);
    if (passage !== undefined) select(passage, pieces[startOf(passage)]);
  }

  function toggle(passages) {
    review.toggle(passages);
    paint();
  }

  /** The text is set aside, so with it go the other sources' passages that lie within it. */
  function dismissCurrent() {
    if (current === null) return;
    const [first, last] = data.passages[current].pieces;
    const isAlike = (other) => review.dismissed.has(other) === review.dismissed.has(current);
    const isWithin = (other) => {
      const { pieces: span } = data.passages[other];
      const inside = review.sum(data.counted, (piece) => piece >= first && piece < last, span);
      return inside >= 0.8 * review.sum(data.counted, () => true, span);
    };
    toggle(overlapping(current).filter((other) => isAlike(other) && isWithin(other)));
  }

  function saveCopy() {
    const copy = untouched.cloneNode(true);
    const saved = { ...data, key: `${data.key}-${Date.now()}`, dismissed: [...review.dismissed] };
    const quoted = (value) => JSON.stringify(value).replaceAll("<", "\\u003c");
    one("#data", copy).textContent = quoted(saved);
    one("#script", copy).removeAttribute("src");
    one("#script", copy).textContent = `(${report})(${quoted(style)});`;
    for (const unneeded of all("[data-in-folder], head > style", copy)) unneeded.remove();
    // The figures must be right in a preview that runs no script.
    for (const selector of [".ratios", "#dismissed", "#sources", "#parts", "#text"]) {
      if (review.dismissed.size) one(selector, copy)?.replaceWith(one(selector).cloneNode(true));
    }
    for (const link of all("a", copy)) link.replaceWith(link.textContent);
    const link = make("a");
    link.href = URL.createObjectURL(new Blob(["<!doctype html>\n", copy.outerHTML], { type: "text/html" }));
    link.download = `${one("h1").textContent.replaceAll("/", "_")}.html`;
    link.click();
  }

  one("#text").onclick = ({ target }) => {
    const piece = target.closest(".passage");
    if (piece) select(leadOf(piece.dataset.piece));
  };
  for (const row of all("[data-source]")) {
    const passages = review.ofSource(Number(row.dataset.source));
    one(".badge", row).onclick = () => stepAmong(passages, 1);
    one(".toggle", row).addEventListener("click", () => toggle(passages));
  }
  for (const row of all("[data-part]")) {
    one("button", row).onclick = () => pieces[data.parts[row.dataset.part][0]].scrollIntoView();
  }
  const next = () => stepAmong(stops, 1);
  const previous = () => stepAmong(stops, -1);
  const close = () => select(null);
  const restore = () => toggle([...review.dismissed]);
  const buttons = { next, previous, close, restore, dismiss: dismissCurrent, save: saveCopy };
  for (const [id, act] of Object.entries({ ...buttons, print: () => print() })) {
    one(`#${id}`).addEventListener("click", act);
  }
  const keys = { ArrowRight: next, j: next, ArrowLeft: previous, k: previous, d: dismissCurrent };
  addEventListener("keydown", (event) => {
    const act = { ...keys, D: dismissCurrent, Escape: close }[event.key];
    if (!act || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    act();
  });
  addEventListener("beforeprint", () => {
    const standing = stops.filter((passage) => !review.dismissed.has(passage));
    const exhibits = standing.map((passage) => exhibitOf(data, data.passages[passage], pieces, true));
    one("#appendix div").replaceChildren(...exhibits);
  });
  paint();
}
