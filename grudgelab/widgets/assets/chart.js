// Draws the Altair chart and reports picks. The bundle provides `vegaEmbed` and `TEMPLATE`.

const NARROWEST = 960; // Below this the drawing is scaled down instead.
const OVERHANG = 10;
const MOVES = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] };

function specFor({ axis, ...datasets }, width) {
  const spec = structuredClone({ ...TEMPLATE, datasets });
  spec.params.find(({ name }) => name === "axis").value = axis;
  const wanted = spec.hconcat.reduce((sum, panel) => sum + panel.width, OVERHANG);
  const spare = Math.max(width, NARROWEST) - wanted;
  // The rules' text and the heatmap share the room that is left, or lacking.
  for (const panel of [spec.hconcat.at(0), spec.hconcat.at(-1)]) panel.width += spare / 2;
  return spec;
}

function render({ model, el }) {
  el.classList.add("gl-chart");
  el.tabIndex = 0;
  el.role = "group";
  el.ariaLabel = "Rules. Up and down pick a rule, left and right a column, Escape all columns.";
  let drawn = null;
  let width = 0;
  let queue = Promise.resolve();

  function markPick() {
    const { start, index, column } = model.get("picked");
    drawn?.view.signal("picked_row", index - start).signal("picked_column", column ?? -1);
    return drawn?.view.runAsync();
  }

  async function draw() {
    const sheet = model.get("sheet");
    const canvas = document.createElement("div");
    const previous = drawn;
    drawn = null;
    if (sheet.rows.length && width) {
      const options = { renderer: "svg", actions: false, tooltip: { theme: "gl" } };
      drawn = await vegaEmbed(canvas, specFor(sheet, width), options);
      drawn.view.addEventListener("click", (_, item) => {
        const { row, column = null } = item?.datum ?? {};
        if (row !== undefined) model.send({ index: model.get("picked").start + row, column });
      });
      await markPick();
    }
    el.tabIndex = drawn ? 0 : -1;
    el.replaceChildren(canvas);
    previous?.finalize();
  }

  function redraw() {
    queue = queue.then(draw).catch((error) => {
      el.textContent = `The chart could not be drawn: ${error}`;
    });
  }

  el.addEventListener("keydown", (event) => {
    const { index, column } = model.get("picked");
    if (event.key === "Escape") model.send({ index, column: null });
    if (!(event.key in MOVES)) return;
    event.preventDefault();
    const [down, right] = MOVES[event.key];
    const last = model.get("sheet").axis.ticks.length - 1;
    const next = Math.min((column ?? -1) + right, last);
    model.send({ index: index + down, column: next < 0 ? null : next });
  });

  let resizing;
  const observer = new ResizeObserver(() => {
    if (!el.clientWidth || Math.abs(el.clientWidth - width) < OVERHANG) return;
    clearTimeout(resizing);
    resizing = setTimeout(redraw, width ? 150 : 0);
    width = el.clientWidth;
  });
  observer.observe(el);
  model.on("change:sheet", redraw);
  model.on("change:picked", markPick);
  return () => {
    observer.disconnect();
    drawn?.finalize();
  };
}

export default { render };
