/** Only the questions' formulas are typeset, so a name stays text. One that recurs is typeset once. */
function typeset() {
  const groups = new Map();
  for (const formula of document.querySelectorAll(".math")) {
    if (!groups.has(formula.innerHTML)) groups.set(formula.innerHTML, []);
    groups.get(formula.innerHTML).push(formula);
  }
  window.MathJax.typeset([...groups.values()].map(([first]) => first));
  for (const [first, ...copies] of groups.values()) {
    for (const copy of copies) copy.replaceWith(first.cloneNode(true));
  }
}

/**
 * Give each name an even number of pages, so that no leaf of a double-sided print is shared.
 * CSS has `break-before: right` for this, but Chromium adds no blank page for it.
 */
function paginate() {
  const height = (element) => element.getBoundingClientRect().height;
  // All is measured before anything moves, as each measurement after a move lays the document out again.
  const sheets = [...document.querySelectorAll(".sheet")].map((sheet) => {
    const [page, ...questions] = sheet.children;
    const room = height(page) - height(page.firstElementChild) - 1;
    return { sheet, page, room, questions: questions.map((question) => [question, height(question)]) };
  });
  for (const { sheet, page, room, questions } of sheets) {
    const empty = page.cloneNode(true);
    const newPage = () => sheet.appendChild(empty.cloneNode(true));
    let [current, used] = [page, 0];
    for (const [question, needed] of questions) {
      if (used && used + needed > room) [current, used] = [newPage(), 0];
      current.append(question);
      used += needed;
    }
    if (sheet.children.length % 2) {
      newPage().insertAdjacentHTML("beforeend", '<p class="spare">More space to work.</p>');
    }
    const counts = sheet.querySelectorAll("header .count");
    counts.forEach((count, k) => (count.textContent = `· page ${k + 1} of ${counts.length}`));
  }
}

window.MathJax = {
  svg: { fontCache: "global" },
  options: { enableMenu: false, renderActions: { assistiveMml: [] } },
  startup: {
    pageReady() {
      typeset();
      document.getElementById("wait").remove();
      document.querySelector("main").hidden = false;
      paginate();
      document.body.dataset.ready = "";
    },
  },
};
