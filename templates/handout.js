// Opens one student's locker. grader/store/lockers.py packs them, and describes the format.
const TAG = 8, RECORD = 28;
const pieces = document.querySelector("main").dataset.graderHandout.split(".");
const piece = place => Uint8Array.from(atob(pieces[place]), letter => letter.charCodeAt(0));

async function covered(data, secret) {
  const key = await crypto.subtle.importKey("raw", secret, "PBKDF2", false, ["deriveBits"]);
  const how = {name: "PBKDF2", hash: "SHA-256", salt: piece(1), iterations: 1};
  const stream = new Uint8Array(await crypto.subtle.deriveBits(how, key, 8 * data.length));
  return data.map((byte, at) => byte ^ stream[at]);
}

async function openLocker(typed) {
  const exact = typed.normalize("NFKC").trim().toLowerCase().toUpperCase(), keyring = piece(3);
  for (const spelling of exact ? [exact, exact.replace(/^0+(?=[0-9]+$)/, "")] : []) {
    const secret = new TextEncoder().encode(spelling);
    const tag = await covered(new Uint8Array(TAG), secret);
    for (let at = 0; at < keyring.length; at += RECORD) {
      if (!tag.every((byte, n) => byte === keyring[at + n])) continue;
      const record = await covered(keyring.slice(at, at + RECORD), secret);
      const number = new DataView(record.buffer).getUint32(TAG);
      const locker = await covered(piece(4 + number), record.slice(TAG + 4));
      const packed = new Response(new Uint8Array([...piece(2), ...locker])).body;
      const text = await new Response(packed.pipeThrough(new DecompressionStream("deflate"))).text();
      const [json, ...markup] = text.split("\0").pop().split("\n");
      return {initials: JSON.parse(json).initials, markup: markup.join("\n")};
    }
  }
  return null;
}

const idBox = document.getElementById("student-id");
const whose = document.getElementById("whose"), sheet = document.getElementById("sheet");

function announce(key, values = {}) {
  whose.textContent = fillIn(whose.dataset[key], values);
  whose.className = key.startsWith("confirm") ? "result" : "fault";
}

// A reload must not look like lost work, so the id is remembered until the tab is closed.
function inThisTab(use) {
  try { return use(sessionStorage); } catch { return null; }
}

async function showSheet() {
  const id = idBox.value.trim();
  sheet.replaceChildren();
  inThisTab(tab => tab.removeItem(pieces[1]));
  try {
    const found = await openLocker(id);
    if (!found) return announce("unknown");
    sheet.innerHTML = found.markup;
    inThisTab(tab => tab.setItem(pieces[1], id));
    tendAnswers(sheet.querySelector("form"));
    announce(found.initials ? "confirm" : "confirm_id", {initials: found.initials, id});
  } catch {
    announce("damaged");
  }
}

// A copy saved by a browser comes with the sheet that was open, and with boxes that nothing tends.
sheet.replaceChildren();
whose.textContent = whose.className = "";
document.documentElement.classList.toggle("scripted", !!(crypto.subtle && window.DecompressionStream));
document.getElementById("open").addEventListener("click", showSheet);
idBox.addEventListener("keydown", event => event.key === "Enter" && showSheet());
const opened = inThisTab(tab => tab.getItem(pieces[1]));
if (opened && performance.getEntriesByType("navigation")[0]?.type === "reload") {
  idBox.value = opened;
  showSheet();
}
