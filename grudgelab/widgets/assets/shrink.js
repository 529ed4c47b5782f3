// Plays a shrink's frames. Entries' text reaches the page only as text, or as HTML that Python escaped.

const GLIDE_MS = 300;
const LONGEST_PLAY_MS = 30_000;
const MOST_FRAMES_BEHIND = 4;
const OPENING_MS = 5000;
const TAGS = { same: "span", cut: "del", new: "ins", remark: "i" };
const UNITS = { count: ["entry", "entries"], size: ["byte", "bytes"], replay: ["replay", "replays"] };

const written = (number) => number.toLocaleString("en");

function tilesAt({ paints }, frames, number) {
  const poses = new Map();
  for (const { gone, poses: changed } of frames.slice(0, number + 1)) {
    for (const index of gone) poses.delete(index);
    for (const pose of changed) poses.set(pose[0], pose);
  }
  const tiles = new Map();
  for (const [index, size, box, spot, font, lines] of poses.values()) {
    const mark = frames[number].marks.find(([, first, last]) => first <= index && index <= last);
    tiles.set(index, { size, box, spot, font, lines, paint: paints[mark?.[0] ?? "plain"] });
  }
  return tiles;
}

function between(from, to, progress) {
  const eased = progress * progress * (3 - 2 * progress);
  const tiles = new Map(to);
  for (const [index, tile] of to) {
    const start = from.get(index)?.box ?? tile.box;
    const box = start.map((value, side) => value + (tile.box[side] - value) * eased);
    tiles.set(index, { ...tile, box });
  }
  return tiles;
}

function writePieces(el, pieces) {
  const node = ([kind, textContent]) => Object.assign(document.createElement(TAGS[kind]), { textContent });
  el.replaceChildren(...pieces.map(node));
}

// How an entry fared in the end, whichever frame is on show.
function comparison(scenery, reel, index) {
  const { text, size } = scenery.entries[index];
  const [bytes, whole] = [`${written(size)} bytes`, [["same", text]]];
  if (reel.running) return [bytes, whole, [["remark", "The shrink is still running."]]];
  const left = tilesAt(scenery, reel.frames, reel.frames.length - 1).get(index);
  if (!left) {
    const fate = `${bytes}, dropped at replay ${written(reel.droppedAt[index])}`;
    return [fate, [["cut", text]], [["remark", "The failure does not need it."]]];
  }
  const pieces = reel.diffs[index] ?? whole;
  const fate = left.size === size ? "kept whole" : `trimmed to ${written(left.size)}`;
  const without = (kind) => pieces.filter((piece) => piece[0] !== kind);
  return [`${bytes}, ${fate}`, without("new"), without("cut")];
}

class Player {
  number = 0;
  picked = null;
  playing = false;
  opened = performance.now();
  tiles = new Map();
  painted = new Map();

  constructor(el, scenery) {
    Object.assign(this, { el, scenery });
    el.classList.add("gl-view", "gl-shrink");
    el.innerHTML = scenery.html;
    const parts = [...el.querySelectorAll("[data-part]")];
    this.parts = Object.fromEntries(parts.map((part) => [part.dataset.part, part]));
    scenery.entries.forEach(({ tool }, index) => this.parts.entry.add(new Option(`${index + 1} ${tool}`)));
  }

  get last() {
    return this.reel.frames.length - 1;
  }

  load(reel) {
    const isFirst = !this.reel;
    this.reel = reel;
    this.parts.headline.textContent = reel.headline;
    this.parts.evidence.innerHTML = reel.evidence;
    this.parts.slider.max = this.last;
    if (isFirst) this.number = reel.running ? 0 : this.last;
    // The first cuts are the largest, so they are played in full before it catches up.
    const catchesUp = this.playing && reel.running && performance.now() - this.opened > OPENING_MS;
    if (catchesUp) this.number = Math.max(this.number, this.last - MOST_FRAMES_BEHIND);
    this.show(this.number);
    this.compare();
    if (isFirst) this.play(reel.running);
  }

  show(number) {
    this.number = Math.max(0, Math.min(number, this.last));
    const { parts } = this;
    const frame = this.reel.frames[this.number];
    for (const [name, [one, many]] of Object.entries(UNITS)) {
      parts[name].textContent = written(frame[name]);
      parts[name].nextSibling.textContent = frame[name] === 1 ? one : many;
    }
    parts.caption.textContent = frame.caption;
    parts.slider.value = this.number;
    parts.slider.ariaValueText = `Replay ${frame.replay}. ${frame.caption}`;
    this.tiles = tilesAt(this.scenery, this.reel.frames, this.number);
    // A frame that moves nothing must not cut short the glide that is under way.
    const moves = ([index, { box }]) => String(box) !== String(this.glide?.to.get(index)?.box);
    if ([...this.tiles].some(moves)) this.glide = { from: this.painted, to: this.tiles, since: performance.now() };
    this.repaint();
  }

  seek(number) {
    this.play(false);
    this.show(number);
  }

  play(playing) {
    clearTimeout(this.timer);
    this.playing = playing;
    this.parts.play.textContent = playing ? "Pause" : "Play";
    if (!playing) return;
    if (this.number === this.last && !this.reel.running) this.show(0);
    this.wait();
  }

  // A long shrink hurries over its small cuts, several at a time if need be.
  wait() {
    const { frames } = this.reel;
    const quickest = frames.reduce((least, { duration }) => Math.min(least, duration), Infinity);
    const saved = quickest - Math.min(quickest, LONGEST_PLAY_MS / frames.length);
    let [next, delay] = [this.number, 0];
    do delay += frames[next++].duration - saved;
    while (delay < 30 && next < this.last);
    this.timer = setTimeout(() => {
      if (this.number < this.last) this.show(Math.max(next, this.number + 1));
      if (this.number === this.last && !this.reel.running) this.play(false);
      else this.wait();
    }, delay);
  }

  pick(index) {
    this.picked = index;
    this.compare();
    this.repaint();
  }

  compare() {
    if (!this.scenery.entries.length) return;
    const index = this.picked ?? this.reel.featured;
    const [fate, before, after] = comparison(this.scenery, this.reel, index);
    this.parts.entry.selectedIndex = index;
    this.parts.fate.textContent = fate;
    writePieces(this.parts.before, before);
    writePieces(this.parts.after, after);
  }

  repaint() {
    cancelAnimationFrame(this.request);
    this.request = requestAnimationFrame(() => this.paint());
  }

  paint() {
    const { parts, scenery, reel, picked } = this;
    if (!parts.stage.clientWidth) return;
    const isStill = !this.glide?.from.size || matchMedia("(prefers-reduced-motion: reduce)").matches;
    const progress = isStill ? 1 : Math.min(1, (performance.now() - this.glide.since) / GLIDE_MS);
    const theme = themeOf(this.el);
    const { kind, ringed } = reel.frames[this.number];
    const arrows = progress === 1 && kind === "end" ? reel.arrows : [];
    this.painted = progress === 1 ? this.tiles : between(this.glide.from, this.tiles, progress);
    paintStage(parts.stage, theme, scenery, this.painted, { arrows, ringed: ringed[0], picked, decisive: reel.decisive });
    paintMap(parts.map, theme, scenery, this.tiles, { ringed: ringed[1], picked });
    paintCurve(parts.curve, theme, reel, this.number);
    if (progress < 1) this.repaint();
  }
}

function listenToTiles(player, canvas, boxes) {
  const under = ({ offsetX, offsetY }) => {
    const scale = player.scenery.stage[2] / canvas.clientWidth;
    const [x, y] = [offsetX * scale, offsetY * scale];
    const holds = ([, [left, top, width, height]]) => x >= left && x <= left + width && y >= top && y <= top + height;
    return boxes().find(holds)?.[0] ?? null;
  };
  canvas.addEventListener("click", (event) => player.pick(under(event) ?? player.picked));
  canvas.addEventListener("pointermove", (event) => {
    const index = under(event);
    canvas.title = index === null ? "" : player.parts.entry.options[index].text;
  });
}

function listen(player) {
  const { el, parts, scenery } = player;
  parts.play.addEventListener("click", () => player.play(!player.playing));
  parts.back.addEventListener("click", () => player.seek(player.number - 1));
  parts.forward.addEventListener("click", () => player.seek(player.number + 1));
  parts.slider.addEventListener("input", () => player.seek(parts.slider.valueAsNumber));
  parts.entry.addEventListener("change", () => player.pick(parts.entry.selectedIndex));
  parts.evidence.addEventListener("click", ({ target }) => {
    const link = target.closest("[data-entry]");
    if (link) player.pick(Number(link.dataset.entry));
  });
  listenToTiles(player, parts.stage, () => [...player.painted].map(([index, { box }]) => [index, box]));
  listenToTiles(player, parts.map, () => scenery.entries.map(({ plot }, index) => [index, plot]));
  for (const name of ["pointerdown", "pointermove"]) {
    parts.curve.addEventListener(name, ({ buttons, offsetX }) => {
      if (buttons !== 1) return;
      const { left, width } = plotArea(parts.curve, themeOf(el));
      player.seek(Math.round(((offsetX - left) / width) * player.reel.frames.at(-1).replay));
    });
  }
  el.addEventListener("keydown", (event) => {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    // JupyterLab would take the key as a notebook command.
    event.stopPropagation();
    const steps = { ArrowLeft: -1, ArrowRight: 1, Home: -Infinity, End: Infinity };
    if (!(event.key in steps) || !event.target.matches("button")) return;
    event.preventDefault();
    player.seek(player.number + steps[event.key]);
  });
}

function mount(el, scenery, reel) {
  const player = new Player(el, scenery);
  listen(player);
  player.load(reel);
  const [size, theme] = [ResizeObserver, MutationObserver].map((kind) => new kind(() => player.repaint()));
  size.observe(el);
  theme.observe(document.body, { attributeFilter: ["data-jp-theme-light", "data-jp-theme-name"] });
  const unmount = () => {
    player.play(false);
    size.disconnect();
    theme.disconnect();
  };
  return { player, unmount };
}

function render({ model, el }) {
  const read = (name) => JSON.parse(model.get(name));
  const { player, unmount } = mount(el, read("scenery"), read("reel"));
  model.on("change:reel", () => player.load(read("reel")));
  return unmount;
}

export default { render };
