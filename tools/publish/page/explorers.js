// Paints a page's explorers at once, and has one Python answer them all.

import { mount } from "../../../ottools/explorers/static/painter.js";
import { dataIn, Python } from "./python.js";

const PROGRAM = "from tools.publish.page.explorers import answer; answer";

/** @type {(holder: HTMLElement, reason: Error, again: () => void) => void} */
function giveUp(holder, reason, again) {
  const explorer = /** @type {HTMLElement} */ (holder.querySelector(".ot-explorer"));
  if (explorer.inert) return;
  const what = explorer.dataset.state === "live" ? "has stopped" : "could not start";
  explorer.inert = true;
  explorer.dataset.state = "failed";
  const note = holder.appendChild(document.createElement("p"));
  note.className = "ot-failure";
  note.role = "alert";
  note.textContent = `Python ${what}, so this picture stays still (${reason.message}). `;
  const button = note.appendChild(document.createElement("button"));
  button.textContent = "Try again";
  button.onclick = again;
}

/** @param {URL} folder */
export function start(folder) {
  const holders = /** @type {NodeListOf<HTMLElement>} */ (document.querySelectorAll(".ot-live"));
  if (!holders.length) return;
  const python = new Python(folder, PROGRAM);
  holders.forEach((holder, explorer) => {
    const { recipe, view } = dataIn(holder);
    for (const former of holder.querySelectorAll(":scope > :not(script)")) former.remove();
    const { show } = mount(holder, view, (event, files) => {
      python
        .ask({ explorer, event, recipe: event.type === "hello" ? recipe : undefined }, files)
        .then((next) => show(next), (reason) => holders.forEach((each) => giveUp(each, reason, () => start(folder))));
    });
  });
}
