// Shows HTML that Python rendered and escaped, and reports clicks and typing.

const STEPS = { ArrowUp: -1, ArrowDown: 1, ArrowLeft: -1, ArrowRight: 1 };
const PAUSE_MS = 250;

// JupyterLab would take a plain key pressed on a button or menu as a notebook command.
function keepFromNotebook(event) {
  const isShortcut = event.ctrlKey || event.metaKey || (event.shiftKey && event.key === "Enter");
  if (!isShortcut) event.stopPropagation();
}

function centreOffence(el) {
  const steps = el.querySelector(".gl-steps");
  const wanted = [".gl-here", "mark", ".gl-offending"];
  const target = wanted.map((name) => steps?.querySelector(name)).find(Boolean);
  const lead = target?.matches(".gl-here") ? 0.25 : 0.55;
  if (target) steps.scrollTop = target.offsetTop - steps.clientHeight * lead;
}

// Sends the text after a pause, and only once the kernel has answered the text before it.
function reportTyping(model, el) {
  let timer = null;
  let waiting = false;
  let unsent = false;

  function send() {
    const box = el.querySelector("textarea");
    if (!box || waiting || timer) return;
    box.ariaBusy = waiting = unsent;
    if (unsent) model.send({ action: "type", value: box.value });
    unsent = false;
  }

  el.addEventListener("input", () => {
    unsent = true;
    clearTimeout(timer);
    timer = setTimeout(() => {
      timer = null;
      send();
    }, PAUSE_MS);
  });
  model.on("msg:custom", ({ done }) => {
    if (done !== "type") return;
    waiting = false;
    send();
  });
}

function fieldsOf(el) {
  return Object.fromEntries([...el.querySelectorAll("input[name]")].map((f) => [f.name, f.value]));
}

function valueOf({ dataset }, el) {
  if ("typed" in dataset) return el.querySelector("textarea").value;
  return dataset.text ?? Number(dataset.value);
}

function render({ model, el }) {
  el.classList.add("gl-panel");

  function draw() {
    const focused = el.contains(document.activeElement) ? document.activeElement : null;
    const typed = fieldsOf(el);
    const caret = [focused?.selectionStart, focused?.selectionEnd];
    el.innerHTML = model.get("html");
    for (const field of el.querySelectorAll("input[name]")) field.value = typed[field.name] ?? field.value;
    centreOffence(el);
    const box = el.querySelector("textarea");
    box?.setSelectionRange(box.value.length, box.value.length);
    // The widgets around it are shown by later messages, and a hidden box takes no focus.
    if (box) requestAnimationFrame(() => box.focus());
    if (!focused) return;
    const same = focused.dataset.key && el.querySelector(`[data-key="${focused.dataset.key}"]`);
    const next = same || el.querySelector("[aria-current=true]") || el.querySelector("button");
    next?.focus({ preventScroll: true });
    if (same?.matches?.("input")) same.setSelectionRange(...caret);
  }

  el.addEventListener("click", (event) => {
    const button = event.target.closest("[data-action]");
    if (!button || button.ariaDisabled === "true") return;
    model.send({ action: button.dataset.action, value: valueOf(button, el) });
  });
  // The text goes with the action. A text widget's own value may reach the kernel after it.
  el.addEventListener("submit", (event) => {
    event.preventDefault();
    model.send({ action: event.target.name, value: fieldsOf(el) });
  });
  reportTyping(model, el);
  el.addEventListener("keydown", (event) => {
    if (!(event.key in STEPS) || !event.target.matches("[aria-current]")) return;
    event.preventDefault();
    const { action, value } = event.target.dataset;
    model.send({ action, value: Number(value) + STEPS[event.key] });
  });

  // The element has no parent and no size until it is attached, which this observes.
  let isNew = true;
  const attached = new ResizeObserver(() => {
    if (isNew && el.offsetHeight) {
      isNew = false;
      // Run All Cells stops at the last cell's code, and leaves its output below the window.
      if (el.querySelector(".gl-lab-tabs")) el.closest(".jp-Cell.jp-mod-active")?.scrollIntoView();
    }
    el.closest(".gl-view")?.addEventListener("keydown", keepFromNotebook);
    centreOffence(el);
  });
  attached.observe(el);
  model.on("change:html", draw);
  model.on("msg:custom", ({ reveal }) => reveal && el.scrollIntoView({ block: "nearest" }));
  draw();
  return () => attached.disconnect();
}

export default { render };
