// Holds the chart's place until its own script is ready.

function render({ model, el }) {
  const note = document.createElement("div");
  note.className = "gl-empty gl-pending";
  note.role = "status";
  note.textContent = "Preparing the chart. This takes a few seconds, the first time only.";
  note.style.setProperty("--rows", model.get("sheet").rows.length);
  if (model.get("sheet").rows.length) el.replaceChildren(note);
}

export default { render };
