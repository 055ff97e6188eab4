// A lesson's exercises. Answers run in a Python of their own, which can be stopped while the explorers go on.

import { makeEditor } from "./editor.js";
import { lessonAt } from "./progress.js";
import { dataIn, load, Python } from "./python.js";

/**
 * @typedef {import("./progress.js").Store} Store
 * @typedef {{heading: string, text: string, details?: string, printed?: string}} Verdict
 */

const PROGRAM = "from tools.publish.page.answers import check; check";
// The checker stops a loop by counting its steps. This is for one that it cannot see, inside a compiled call.
const SECONDS = 15;
const NOT_KEPT = "This browser will not keep your answers. Download the lesson, at the foot of the page, before you leave.";

class Stopped extends Error {}

/** @type {(parent: Element, tag: string, text?: string) => HTMLElement} */
function add(parent, tag, text = "") {
  return Object.assign(parent.appendChild(document.createElement(tag)), { textContent: text });
}

/** @type {(place: HTMLElement, verdict?: Verdict) => void} */
function tell(place, verdict) {
  place.replaceChildren();
  place.dataset.verdict = verdict?.heading ?? "";
  if (!verdict) return;
  const sentence = add(place, "p");
  add(sentence, "b", `${verdict.heading}.`);
  ` ${verdict.text}`.split(/`([^`]+)`/).forEach((part, k) => (k % 2 ? add(sentence, "code", part) : sentence.append(part)));
  if (verdict.details) add(place, "pre", verdict.details);
  if (verdict.printed) {
    add(place, "p", "Your code printed:");
    const printed = add(place, "pre", verdict.printed);
    printed.className = "ot-printed";
    printed.scrollTop = printed.scrollHeight;
  }
}

/** Checks answers one at a time, and starts Python afresh when it must. @param {URL} folder */
function makeChecker(folder) {
  /** @type {Python | undefined} */
  let python;
  /** @type {Promise<any>} */
  let queue = Promise.resolve();
  const wake = () => (python && !python.failure ? python : (python = new Python(folder, PROGRAM)));

  /** @type {(request: object, onRun: (stop: () => void) => void) => Promise<Verdict>} */
  async function run(request, onRun) {
    const running = wake();
    try {
      await running.ready;
    } catch (error) {
      return { heading: "Not checked", text: "Python could not start. Try again, or use the notebook.", details: String(error) };
    }
    const late = `Your code was still running after ${SECONDS} seconds, and was stopped. Can its loop end?`;
    const timer = setTimeout(() => running.stop(new Stopped(late)), 1000 * SECONDS);
    onRun(() => running.stop(new Stopped("Your code was stopped before it had finished.")));
    try {
      return JSON.parse(await running.ask(request));
    } catch (error) {
      wake();
      if (error instanceof Stopped) return { heading: "Not yet", text: error.message };
      return { heading: "Not yet", text: "Python crashed while it ran your code, and has been restarted.", details: String(error) };
    } finally {
      clearTimeout(timer);
    }
  }

  /** @type {typeof run} */
  const check = (request, onRun) => (queue = queue.then(() => run(request, onRun)));
  return { wake, check };
}

/** @type {(root: HTMLElement, store: Store, checker: ReturnType<typeof makeChecker>, steps: any[]) => void} */
function makeExercise(root, store, checker, steps) {
  const part = (/** @type {string} */ name) => /** @type {HTMLElement} */ (root.querySelector(name));
  const [verdict, stop, again] = [".ot-verdict", ".ot-stop", ".ot-again"].map(part);
  const box = /** @type {HTMLTextAreaElement} */ (part("textarea"));
  const [name, stub] = [root.dataset.name ?? "", box.defaultValue];
  const fill = makeEditor(box, check);
  const warning = Object.assign(document.createElement("p"), { className: "ot-failure", textContent: NOT_KEPT });

  /** @param {import("./progress.js").Work} work */
  function keep(work) {
    if (store.set(name, work)) warning.remove();
    else verdict.after(warning);
  }

  function update() {
    root.dataset.solved = String(store.isSolved(name));
    const canUndo = box.value === stub && store.get(name).former;
    again.textContent = canUndo ? "Bring my answer back" : "Start again";
    again.hidden = box.value === stub && !canUndo;
  }

  async function check() {
    if (root.dataset.busy === "true") return;
    root.dataset.busy = "true";
    const code = box.value;
    keep({ code });
    tell(verdict, { heading: "Checking", text: "Python is starting…" });
    const above = steps.slice(0, steps.findIndex((step) => step.answers === name));
    const filled = above.map((step) => (step.answers ? { ...step, code: store.get(step.answers).code ?? step.code } : step));
    const said = await checker.check({ name, code, steps: filled }, (halt) => {
      tell(verdict, { heading: "Checking", text: "" });
      stop.onclick = halt;
      stop.hidden = false;
    });
    stop.hidden = true;
    tell(verdict, said);
    if (said.heading === "Correct") keep({ passed: code });
    root.dataset.busy = "false";
  }

  box.addEventListener("focus", checker.wake, { once: true });
  box.addEventListener("input", () => keep({ code: box.value }));
  part(".ot-check").onclick = check;
  again.onclick = () => {
    const former = box.value === stub ? "" : box.value;
    fill(former ? stub : (store.get(name).former ?? stub));
    keep({ code: box.value, former });
    tell(verdict);
  };
  store.addEventListener("elsewhere", () => fill(store.get(name).code ?? stub));
  store.addEventListener("change", update);
  if (box.value !== stub && store.get(name).code === undefined) keep({ code: box.value }); // typed already
  fill(store.get(name).code ?? stub);
  update();
  if (store.isSolved(name)) tell(verdict, { heading: "Correct", text: "You solved this earlier." });
  root.dataset.busy = "false";
}

/** @type {(folder: URL, store: Store) => Promise<void>} */
async function download(folder, store) {
  const lesson = lessonAt(location.href);
  const { notebook, places } = await load(new URL(`lessons/${lesson}.js`, folder));
  for (const [name, [index, checking]] of Object.entries(places)) {
    const { code } = store.get(name);
    if (!code?.trim()) continue;
    Object.assign(notebook.cells[index], { source: code.trimEnd() + checking, outputs: [], execution_count: null });
  }
  const file = new Blob([JSON.stringify(notebook, null, 1)], { type: "application/x-ipynb+json" });
  Object.assign(document.createElement("a"), { href: URL.createObjectURL(file), download: `${lesson}.ipynb` }).click();
}

/** @type {(folder: URL, store: Store) => void} */
export function startExercises(folder, store) {
  const lesson = document.querySelector(".ot-lesson");
  if (!lesson) return;
  const [checker, steps] = [makeChecker(folder), dataIn(lesson)];
  const roots = /** @type {NodeListOf<HTMLElement>} */ (document.querySelectorAll(".ot-exercise"));
  for (const root of roots) makeExercise(root, store, checker, steps);
  const [button, note] = /** @type {NodeListOf<HTMLElement>} */ (document.querySelectorAll(".ot-download > *"));
  button.onclick = () => download(folder, store).catch((error) => (note.textContent = `That failed: ${error.message}.`));
}
