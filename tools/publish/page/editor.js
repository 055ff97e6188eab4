// A text box for Python: it indents, numbers its lines, and grows with them.

const INDENT = "    ";

/** Types over the selection, in the one way that Ctrl+Z can undo. @type {(text: string) => void} */
const type = (text) => void document.execCommand(text ? "insertText" : "delete", false, text);

/** @type {(box: HTMLTextAreaElement, isBackwards: boolean) => void} */
function shiftLines(box, isBackwards) {
  const { value, selectionStart: start, selectionEnd: end } = box;
  const first = value.slice(0, start).lastIndexOf("\n") + 1;
  const last = `${value}\n`.indexOf("\n", Math.max(start, end - 1));
  const lines = value.slice(first, last);
  const shifted = isBackwards ? lines.replace(/^( {1,4}|\t)/gm, "") : lines.replace(/^(?=.)/gm, INDENT);
  if (shifted === lines) return;
  box.setSelectionRange(first, last);
  type(shifted);
  const caret = Math.max(first, start + shifted.length - lines.length);
  if (start === end) box.setSelectionRange(caret, caret);
  else box.setSelectionRange(first, first + shifted.length);
}

/** Gives a function that puts a text into the box. @type {(box: HTMLTextAreaElement, check: () => void) => (text: string) => void} */
export function makeEditor(box, check) {
  let isEditing = false; // until then Tab moves on, so a reader can tab through the page
  const line = () => box.value.slice(0, box.selectionStart).split("\n").at(-1) ?? "";

  function fit() {
    const count = box.value.split("\n").length;
    box.rows = Math.max(count + 1, 4);
    const numbers = /** @type {HTMLElement} */ (box.previousElementSibling);
    numbers.textContent = Array.from({ length: count }, (_, k) => k + 1).join("\n");
  }

  box.addEventListener("input", () => ((isEditing = true), fit()));
  box.addEventListener("pointerdown", () => (isEditing = true));
  box.addEventListener("blur", () => (isEditing = false));
  box.addEventListener("keydown", (key) => {
    if (key.isComposing) return;
    const isCaret = box.selectionStart === box.selectionEnd;
    if (key.key === "Enter" && (key.shiftKey || key.ctrlKey || key.metaKey)) check();
    else if (key.ctrlKey || key.metaKey || key.altKey) return;
    else if (key.key === "Enter") type(`\n${line().match(/^\s*/)}${/^[^#]*:\s*(#.*)?$/.test(line()) ? INDENT : ""}`);
    else if (key.key === "Tab" && isEditing && isCaret && !key.shiftKey) type(INDENT.slice(line().length % 4));
    else if (key.key === "Tab" && isEditing) shiftLines(box, key.shiftKey);
    else if (key.key === "Backspace" && isCaret && /^( {4})+$/.test(line())) shiftLines(box, true);
    else {
      if (!["Shift", "Tab"].includes(key.key)) isEditing = key.key !== "Escape";
      return;
    }
    key.preventDefault();
  });
  // A phone's keyboard makes quotes curly, which Python cannot read.
  box.addEventListener("beforeinput", (event) => {
    if (event.inputType !== "insertText" || !/^[‘’“”]$/.test(event.data ?? "")) return;
    event.preventDefault();
    type(/[‘’]/.test(event.data ?? "") ? "'" : '"');
  });

  return (text) => {
    if (box.value !== text) box.value = text;
    fit();
  };
}
