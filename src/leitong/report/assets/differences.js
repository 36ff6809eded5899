
const UNSPACED = "\\p{sc=Han}\\p{sc=Hiragana}\\p{sc=Katakana}\\p{sc=Hangul}\\p{sc=Thai}";
const TOKEN = new RegExp(`[${UNSPACED}]|(?:(?![${UNSPACED}])[\\p{L}\\p{N}\\p{M}])+`, "gu");

/** The text, with those words marked that lie in no short run that the other has, in any place. */
function withDifferences(text, other) {
  const [ours, theirs] = [text, other].map((side) => [...side.matchAll(TOKEN)]);
  const size = ours.length < 500 ? 2 : ours.length < 5000 ? 3 : 4; // Long texts share more by chance.
  const runsOf = (tokens) => {
    const folded = tokens.map((token) => token[0].normalize("NFKC").toLowerCase());
    return folded.slice(size - 1).map((_, at) => folded.slice(at, at + size).join(" "));
  };
  const known = new Set(runsOf(theirs));
  const isShared = new Uint8Array(ours.length);
  runsOf(ours).forEach((run, at) => known.has(run) && isShared.fill(1, at, at + size));

  const marked = document.createDocumentFragment();
  let done = 0;
  for (let first = isShared.indexOf(0); first >= 0; ) {
    let last = first;
    while (isShared[last + 1] === 0) last++;
    const [start, end] = [ours[first].index, ours[last].index + ours[last][0].length];
    marked.append(text.slice(done, start), make("b", "differs", text.slice(start, end)));
    [done, first] = [end, isShared.indexOf(0, last + 1)];
  }
  marked.append(text.slice(done));
  return marked;
}
