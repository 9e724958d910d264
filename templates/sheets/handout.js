// Opens one student's sheet. In grader/store, handout.py, id_index.py and false_ids.py give the format.
const [, , packedIndex, opening, ...sheets] =
  document.querySelector("main").dataset.graderHandout.split(".");
const bytesOf = packed => Uint8Array.from(atob(packed), letter => letter.charCodeAt(0));
const rememberedId = "regression-grader/id/" + location.pathname;

function spelt(typed, {drop_zeros, drop_domain, drop_letter, check_digit_in = []}) {
  let id = typed.normalize("NFKC").trim().toLowerCase();
  if (drop_domain) id = id.split("@")[0];
  if (drop_letter) id = id.replace(/([0-9]{5})-?[a-z]$/, "$1");
  if (drop_zeros) {
    id = id.trim().replace(/^[#']+/, "");
    id = id.match(/^([0-9]+)(?:[.,]0+)?$/)?.[1].replace(/^0+(?=.)/, "") ?? id;
  }
  id = id.toUpperCase();
  return check_digit_in.includes([...id].length) ? id.replace(/([0-9]{5})[0-9]$/, "$1#") : id;
}

function seatOf(id) {
  const [found, head, tens, units, tail] = id.match(/^(.*)([0-9])([0-9])([^0-9]*)$/s) ?? [];
  if (!found) return {family: id, place: 0};
  return {family: [head, (3 * Number(tens) + Number(units)) % 10, tail].join("\n"), place: Number(tens)};
}

async function digestOf(text) {
  return new Uint8Array(await crypto.subtle.digest("SHA-256", new TextEncoder().encode(text)));
}

async function idCheckOf(typed) {
  const letters = "CDFHJKMNPQRTWX";
  const digest = await digestOf(spelt(typed, {drop_zeros: true, drop_domain: true, drop_letter: true}));
  return letters[digest[0] % letters.length] + letters[digest[1] % letters.length];
}

async function sheetNumber(typed) {
  const index = JSON.parse(atob(packedIndex));
  const {family, place} = seatOf(spelt(typed, index.spelling));
  const digest = await digestOf(family);
  const numberAt = start => digest.slice(start, start + 6).reduce((sum, byte) => sum * 256 + byte, 0);
  const families = index.buckets[numberAt(0) % index.size] ?? [[null]];
  const numbers = families[numberAt(6) % families.length];
  return numbers[place % numbers.length];
}

async function markupOf(number) {
  const packed = new Response(new Uint8Array([...bytesOf(opening), ...bytesOf(sheets[number])])).body;
  const text = await new Response(packed.pipeThrough(new DecompressionStream("deflate"))).text();
  const record = text.split("\0").pop();
  return record.slice(record.indexOf("\n") + 1);  // the first line is for `check` and `submit`
}

const idBox = document.getElementById("student-id");
const whose = document.getElementById("whose"), sheet = document.getElementById("sheet");

function announce(key, values = {}) {
  whose.textContent = fillIn(whose.dataset[key], values);
  whose.className = key === "confirm_id" ? "result" : "fault";
}

// A reload must not look like lost work, so the id is remembered until the tab is closed.
function inThisTab(use) {
  try { return use(sessionStorage); } catch { return null; }
}

// Counts the closings, so that a sheet that is still being unpacked is not shown under a newer id.
let closings = 0;

function closeSheet() {
  closings += 1;
  sheet.replaceChildren();
  whose.textContent = whose.className = "";
  inThisTab(tab => tab.removeItem(rememberedId));
}

async function showSheet() {
  closeSheet();
  const id = idBox.value.trim(), began = closings;
  try {
    const number = id ? await sheetNumber(id) : null;
    const markup = number === null ? null : await markupOf(number);
    const idCheck = await idCheckOf(id);
    if (began !== closings) return;
    if (markup === null) return announce("unknown");
    sheet.innerHTML = markup;
    sheet.dataset.student = sheet.querySelector("[data-version]") ? id : "";
    sheet.dataset.idCheck = sheet.dataset.student ? "" : idCheck;
    inThisTab(tab => tab.setItem(rememberedId, id));
    tendAnswers(sheet.querySelector("form"));
    announce("confirm_id", {id});
  } catch {
    announce("damaged");
  }
}

const opened = inThisTab(tab => tab.getItem(rememberedId));
// A copy saved by a browser comes with the sheet that was open, and with boxes that nothing tends.
closeSheet();
document.documentElement.classList.toggle("scripted", !!(crypto.subtle && window.DecompressionStream));
document.getElementById("open").addEventListener("click", showSheet);
idBox.addEventListener("keydown", event => event.key === "Enter" && showSheet());
// Nobody may save answers on one student's sheet while the box shows another's id.
idBox.addEventListener("input", closeSheet);
sheet.addEventListener("cleared", ({detail}) => {
  closeSheet();
  idBox.value = "";
  idBox.focus();
  whose.textContent = detail;
});
if (opened && performance.getEntriesByType("navigation")[0]?.type === "reload") {
  idBox.value = opened;
  showSheet();
}
