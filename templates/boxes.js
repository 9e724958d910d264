// Looks after a sheet's answer boxes: the draft, the sign keys and the answers file.
function fillIn(text, values) {
  return text.replace(/\{(\w+)\}/g, (slot, name) => values[name] ?? slot);
}

function tendAnswers(form) {
  const {title, code, draft, attempts} = form.dataset;
  const draftKey = "regression-grader/" + draft;
  const inputs = [...form.querySelectorAll(".question input")];
  const questions = new Set(inputs.map(input => input.name)).size;
  const find = selector => form.querySelector(selector);
  const status = find("[role=status]"), shown = find("textarea"), counter = find("[data-answered]");
  const oneLine = text => text.replace(/[\s\x1c-\x1e\x85]+/g, " ").trim();
  const answers = () => inputs
    .filter(input => input.type === "radio" ? input.checked : input.value.trim())
    .map(input => [input.name, oneLine(input.value)]);

  function restore() {
    const kept = JSON.parse(localStorage.getItem(draftKey));
    if (kept?.attempts !== attempts) return;
    const typed = new Map(kept.answers);
    for (const input of inputs) {
      if (input.type === "radio") input.checked = typed.get(input.name) === input.value;
      else input.value = typed.get(input.name) ?? "";
    }
  }

  function keep() {
    localStorage.setItem(draftKey, JSON.stringify({attempts, answers: answers()}));
  }

  // Storage can be full, or forbidden, as in a preview. The boxes still work without it.
  function refresh(useStorage) {
    try { useStorage(); } catch { find("[data-no-draft]").hidden = false; }
    counter.textContent = fillIn(counter.dataset.answered, {done: answers().length, all: questions});
    status.textContent = "";
    if (shown) shown.hidden = true;
  }

  function fileText() {
    const comments = [title, find("[data-save]").dataset.note].filter(Boolean);
    return [
      ...comments.map(comment => "# " + oneLine(comment)),
      "sheet code: " + code,
      ...answers().map(([label, text]) => `${label} = ${text}`),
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
    refresh(keep);
  }

  form.addEventListener("input", () => refresh(keep));
  form.addEventListener("mousedown", event => {
    if (event.target.dataset.sign) event.preventDefault();  // keeps a phone's keyboard open
  });
  form.addEventListener("click", ({target}) => {
    if (target.dataset.sign) typeSign(target);
    if (!target.matches("[data-save], [data-copy]")) return;
    if (!answers().length) status.textContent = status.dataset.nothing;
    else (target.dataset.save ? save : copy)(target);
  });
  form.addEventListener("keydown", event => {
    if (event.key !== "Enter" || event.isComposing || !inputs.includes(event.target)) return;
    event.preventDefault();
    const later = inputs.slice(inputs.indexOf(event.target));
    (later.find(input => input.name !== event.target.name) ?? find(".main"))?.focus();
  });
  // Answers that the server has just sent back are newer than any draft.
  refresh(document.querySelector("[data-returned]") ? keep : restore);
}
