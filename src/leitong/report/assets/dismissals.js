
/** Which passages the reader has set aside, and the figures without them. */
class Review {
  constructor(data) {
    this.data = data;
    this.dismissed = new Set(storage.read(data.key)?.dismissed ?? data.dismissed ?? []);
    /** For each piece of the text, the passages over it, the most telling first. */
    this.over = data.counted.map(() => []);
    data.passages.forEach(({ pieces: [first, last] }, passage) => {
      for (let piece = first; piece < last; piece++) this.over[piece].push(passage);
    });
    this.total = this.sum(data.counted, () => true) || 1;
  }

  sum(weights, counts, [first, last] = [0, weights.length]) {
    let total = 0;
    for (let piece = first; piece < last; piece++) total += counts(piece) ? weights[piece] : 0;
    return total;
  }

  standing(piece) {
    return this.over[piece].filter((passage) => !this.dismissed.has(passage));
  }

  ofSource(source) {
    return this.data.passages.flatMap((passage, at) => (passage.source === source ? [at] : []));
  }

  areDismissed(passages) {
    return passages.every((passage) => this.dismissed.has(passage));
  }

  isGone(source) {
    const passages = this.ofSource(source);
    return passages.length > 0 && this.areDismissed(passages);
  }

  toggle(passages) {
    const change = this.areDismissed(passages) ? "delete" : "add";
    for (const passage of passages) this.dismissed[change](passage);
    storage.write(this.data.key, { dismissed: [...this.dismissed], ratio: this.figures().ratio });
  }

  figures() {
    const { counted, unmarked, distinctive, parts, passages, sources } = this.data;
    const standing = counted.map((_, piece) => this.standing(piece));
    const isShared = (piece) => standing[piece].length > 0;
    const isOthers = (piece) => standing[piece].some((at) => !sources[passages[at].source].own);
    const bySource = sources.map((source) => source.ratio);
    for (const at of this.dismissed) {
      const { source, pieces } = passages[at];
      bySource[source] -= this.sum(counted, () => true, pieces) / this.total;
    }
    sources.forEach((_, at) => this.isGone(at) && (bySource[at] = 0));
    return {
      ratio: this.sum(counted, isShared) / this.total,
      unmarked: this.sum(unmarked, isShared) / this.total,
      others: this.sum(counted, isOthers) / this.total,
      distinctive: this.sum(distinctive, isOthers) / this.total,
      largest: Math.max(0, ...bySource),
      similarity: Math.max(0, ...sources.map((one, at) => (one.own || this.isGone(at) ? 0 : one.similarity))),
      bySource,
      byPart: parts.map((part) => this.sum(counted, isShared, part) / this.sum(counted, () => true, part)),
    };
  }
}
