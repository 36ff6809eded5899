
/** A passage beside its source, as the panel and the printed appendix show it. */
function exhibitOf(data, passage, pieces, isForPrint) {
  const words = one("#words").dataset;
  const source = data.sources[passage.source];
  const onPage = (side) =>
    passage.pages[side] ? ` · ${words.page.replace("#", passage.pages[side])}` : "";
  const alike = passage.kind === "edited" ? words.alike.replace("#", percent(passage.similarity)) : "";
  const shown = pieces.slice(...passage.pieces);
  const [ours, theirs] = source.runs ? programSides() : proseSides();

  function proseSides() {
    const text = shown.map((piece) => piece.textContent).join("");
    const [before, matched, after] = passage.text;
    const sides = [text, matched ?? text];
    const [here, there] = sides.map((side, at) =>
      make("span", "matched", passage.kind === "edited" ? withDifferences(side, sides[1 - at]) : side),
    );
    return [make("p", "text", here), make("p", "text", before && `…${before}`, there, after && `${after}…`)];
  }

  function programSides() {
    const [here, there] = [make("div", "program"), make("div", "program")];
    for (const piece of isForPrint ? shown : []) here.append(...piece.cloneNode(true).childNodes);
    for (const [file, first, number, lines] of source.runs) {
      const isMatched = (at) => first + at >= passage.lines[0] && first + at < passage.lines[1];
      if (isForPrint && !lines.some((_, at) => isMatched(at))) continue;
      there.append(make("b", "file", file));
      lines.forEach((html, at) => {
        if (isForPrint && !isMatched(at)) return;
        const line = make("span", isMatched(at) ? `matched ${passage.kind}` : "");
        line.innerHTML = `<i data-line=${number + at}></i>${html}`; // Escaped when it was written.
        there.append(line);
      });
    }
    return [here, there];
  }

  const tag = (look) => one(`.legend .${look}`).cloneNode(true);
  const badge = make("span", "badge", String(passage.source + 1));
  const sides = [
    make("div", "theirs", make("h4", "", badge, source.name, onPage(1)), theirs),
    make("div", "ours", make("h4", "", words.here, onPage(0)), ours),
  ];
  return make(
    "section",
    "exhibit",
    make("p", "kind", tag(passage.kind), passage.isQuoted ? tag("quoted") : "", ` ${alike}`),
    ...(source.runs && !isForPrint ? sides.slice(0, 1) : sides),
    alike && !source.runs ? make("p", "small quiet", make("b", "differs", words.differs)) : "",
  );
}
