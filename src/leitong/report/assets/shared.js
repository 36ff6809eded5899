
/** Only none is 0%, and only all is 100%. */
function percent(ratio) {
  const shown = ratio < 1e-9 ? 0 : ratio > 1 - 1e-9 ? 1 : Math.min(Math.max(ratio, 0.001), 0.999);
  return `${(100 * shown).toFixed(1)}%`;
}

/** A browser may refuse to store anything for a page on disk. */
const storage = {
  read(key) {
    try {
      return JSON.parse(localStorage.getItem(`leitong-${key}`));
    } catch {
      return null;
    }
  },
  write(key, value) {
    try {
      localStorage.setItem(`leitong-${key}`, JSON.stringify(value));
    } catch {
      addEventListener("beforeunload", (event) => event.preventDefault());
    }
  },
};

document.head.append(make("style", "", style));
addEventListener("DOMContentLoaded", () => (one("#data") ? startPaper() : startOverview()));
