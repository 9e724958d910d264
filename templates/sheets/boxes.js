// Looks after a sheet's answer boxes: the draft, the sign keys and the answers file.
{% include "readable.js" %}
{% include "grid.js" %}

function fillIn(text, values) {
  return text.replace(/\{(\w+)\}/g, (slot, name) => values[name] ?? slot);
}

function tendAnswers(form) {
  const {title, code, draft} = form.dataset;
  // Set where classmates share the sheet's code.
  const student = form.closest("[data-student]")?.dataset.student ?? "";
  const idCheck = form.closest("[data-id-check]")?.dataset.idCheck ?? "";
  const draftKey = "regression-grader/" + draft + (student && "/" + student);
  const inputs = [...form.querySelectorAll(".question input, .question textarea")];
  const questions = new Set(inputs.map(input => input.name)).size;
  const find = selector => form.querySelector(selector);
  const status = find("[role=status]"), shown = find("textarea[readonly]"), counter = find("[data-answered]");
  const oneLine = text => text.replace(/[\s\x1c-\x1e\x85]+/g, " ").trim();
  const answers = () => inputs
    .filter(input => input.type === "radio" ? input.checked : input.value.trim())
    .map(input => [input.name, input.matches("textarea") ? input.value : oneLine(input.value)]);

  // On the class server, the answers of the last attempt. The draft holds only changes to them.
  const unsentNote = document.querySelector("[data-handed-in]");
  const handedIn = new Map(Object.entries(JSON.parse(unsentNote?.dataset.handedIn ?? "{}")));
  const editable = inputs.filter(input => !input.matches(":disabled"));
  const names = [...new Set(editable.map(input => input.name))];
  const firstBox = name => editable.find(input => input.name === name);
  const numbersOf = some => some
    .map(name => firstBox(name).closest(".question").firstElementChild.textContent.replace(/\.$/, ""))
    .join(", ");
  const valueOf = name => new Map(answers()).get(name) ?? "";
  const isUnsent = (name, text) => oneLine(text) !== oneLine(handedIn.get(name) ?? "");

  function fill(name, text) {
    for (const input of editable.filter(each => each.name === name)) {
      if (input.type === "radio") input.checked = input.value === text;
      else if (oneLine(input.value) !== oneLine(text)) input.value = text;
    }
  }

  function readDraft() {
    const kept = localStorage.getItem(draftKey);
    try { return new Map(JSON.parse(kept).answers); } catch { return new Map(); }
  }

  function writeDraft(edits) {
    localStorage.setItem(draftKey, JSON.stringify({answers: [...edits]}));
  }

  // One answer at a time, so that what another tab has kept stays.
  function keep(...changed) {
    const edits = readDraft();
    for (const name of changed) edits.set(name, valueOf(name));
    writeDraft(edits);
  }

  function restore() {
    for (const [name, text] of readDraft()) fill(name, text);
  }

  // What has been handed in is no longer a draft, and must not hide a later attempt's answer.
  function dropHandedIn() {
    const edits = [...readDraft()];
    const unsent = edits.filter(([name, text]) => names.includes(name) && isUnsent(name, text));
    if (unsent.length < edits.length) writeDraft(unsent);
  }

  function showHandedIn() {
    for (const name of names) fill(name, handedIn.get(name) ?? "");
  }

  function clear(button) {
    if (!confirm(button.dataset.clear)) return;
    showHandedIn();
    refresh(() => localStorage.removeItem(draftKey));
    names.forEach(checkReadable);
    status.textContent = button.dataset.cleared;
    form.dispatchEvent(new CustomEvent("cleared", {bubbles: true, detail: button.dataset.cleared}));
  }

  // Sets the line of this class under a question, or takes it away.
  function annotate(name, kind, text) {
    const question = firstBox(name).closest(".question").lastElementChild;
    let line = question.querySelector("p." + kind);
    if (!text) return line?.remove();
    line ??= question.appendChild(document.createElement("p"));
    Object.assign(line, {className: kind, id: `${kind}-${name}`, textContent: text});
    if (kind === "fault") line.setAttribute("role", "alert");
  }

  function markUnsent() {
    const unsent = handedIn.size ? names.filter(name => isUnsent(name, valueOf(name))) : [];
    const words = unsentNote.dataset;
    for (const name of names) {
      const typed = handedIn.get(name), text = fillIn(typed ? words.changed : words.new, {typed});
      annotate(name, "unsent", unsent.includes(name) && text);
    }
    unsentNote.hidden = !unsent.length;
    unsentNote.textContent = fillIn(words.some, {numbers: numbersOf(unsent)});
  }

  function faultOf(name) {
    const reason = firstBox(name).type === "text" && whyUnreadable(valueOf(name), /(^|\.)equation$/.test(name));
    return (reason && form.dataset[reason]) || "";
  }

  function checkReadable(name) {
    const input = firstBox(name), fault = faultOf(name);
    annotate(name, "fault", fault);
    for (const [attribute, value] of [["aria-invalid", "true"], ["aria-describedby", "fault-" + name]]) {
      if (fault) input.setAttribute(attribute, value);
      else input.removeAttribute(attribute);
    }
  }

  // The first press only warns, since the student may want a file of unfinished work.
  let warned = false;

  function warnsOfFaults() {
    const faulty = names.filter(faultOf);
    if (!faulty.length || warned) return false;
    faulty.forEach(checkReadable);
    status.textContent = fillIn(form.dataset.cannotRead, {numbers: numbersOf(faulty)});
    return (warned = true);
  }

  // Storage can be full, or forbidden, as in a preview. The boxes still work without it.
  function refresh(useStorage) {
    try { useStorage(); } catch { find("[data-no-draft]").hidden = false; }
    counter.textContent = fillIn(counter.dataset.answered, {done: answers().length, all: questions});
    status.textContent = "";
    warned = false;
    if (shown) shown.hidden = true;
    if (unsentNote) markUnsent();
    plottingGrids.redraw(form);
  }

  function fileText() {
    const comments = [title, find("[data-save]").dataset.note].filter(Boolean);
    return [
      ...comments.map(comment => "# " + oneLine(comment)),
      "sheet code: " + code,
      ...(student ? ["student id: " + oneLine(student)] : []),
      ...(idCheck ? ["id check: " + idCheck] : []),
      ...answers().map(([label, text]) => `${label} = ${oneLine(text)}`),
    ].join("\n") + "\n";
  }

  function save(button) {
    const link = document.createElement("a");
    link.href = URL.createObjectURL(new Blob([fileText()], {type: "text/plain;charset=utf-8"}));
    link.download = `answers-${code}.txt`;
    link.click();
    status.textContent = fillIn(button.dataset.save, {file: link.download});
  }

  async function copy(button) {
    shown.value = fileText();
    shown.hidden = false;
    try {
      await navigator.clipboard.writeText(shown.value);
      status.textContent = button.dataset.copy;
    } catch {
      shown.select();
      status.textContent = button.dataset.byHand;
    }
  }

  function typeSign(button) {
    const input = button.closest(".box").querySelector("input"), sign = button.dataset.sign;
    input.setRangeText(sign, input.selectionStart, input.selectionEnd, "end");
    const caret = input.selectionEnd - (sign.endsWith(")") ? 1 : 0);
    input.focus();
    input.setSelectionRange(caret, caret);
    refresh(() => keep(input.name));
  }

  // A line that came or went during a press would move the button from under the pointer.
  let pressing = false;
  const unchecked = new Set();

  function checkLeftBoxes() {
    if (pressing) return;
    unchecked.forEach(checkReadable);
    unchecked.clear();
  }

  form.addEventListener("input", ({target}) => {
    refresh(() => keep(target.name));
    if (target.matches("[aria-invalid]")) checkReadable(target.name);
  });
  form.addEventListener("focusout", ({target}) => {
    // The server's own word on an answer stands until that answer is changed.
    if (target.type !== "text" || target.matches("[aria-invalid]")) return;
    unchecked.add(target.name);
    checkLeftBoxes();
  });
  form.addEventListener("pointerdown", () => (pressing = true));
  for (const ending of ["click", "pointercancel", "keydown"]) {
    addEventListener(ending, () => {
      pressing = false;
      if (form.isConnected) checkLeftBoxes();
    });
  }
  addEventListener("storage", ({key, newValue}) => {
    if (key !== draftKey || !form.isConnected) return;
    refresh(newValue === null ? showHandedIn : restore);
  });
  addEventListener("pageshow", ({persisted}) => persisted && form.isConnected && refresh(restore));
  form.addEventListener("mousedown", event => {
    if (event.target.dataset.sign) event.preventDefault();  // keeps a phone's keyboard open
  });
  form.addEventListener("click", ({target}) => {
    if (target.dataset.sign) typeSign(target);
    if (target.dataset.clear) clear(target);
    if (!target.matches("[data-save], [data-copy]")) return;
    if (!answers().length) status.textContent = status.dataset.nothing;
    else if (!warnsOfFaults()) (target.dataset.save ? save : copy)(target);
  });
  form.addEventListener("keydown", event => {
    if (event.key !== "Enter" || event.isComposing || !inputs.includes(event.target)) return;
    if (event.target.matches("textarea")) return;  // there, Enter starts a new line
    event.preventDefault();
    const later = inputs.slice(inputs.indexOf(event.target));
    (later.find(input => input.name !== event.target.name) ?? find(".main"))?.focus();
  });
  // Answers that the server has just sent back are newer than any draft.
  const returned = document.querySelector("[data-returned]");
  refresh(() => {
    // A box that came back blank may only be from a page that was opened before the last attempt.
    if (returned) return keep(...names.filter(name => valueOf(name) && isUnsent(name, valueOf(name))));
    dropHandedIn();
    restore();
  });
  if (!returned) names.forEach(checkReadable);
}
