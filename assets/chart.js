// One Plotly chart that is updated in place, so that it neither flickers nor loses its zoom.
// Traces marked `swarm` or `cloud` in their `meta` are painted on a canvas above it: the first are played as a film.

const FRAMES_A_SECOND = 6; // iterations of a swarm; positions between them are interpolated
const HOLD = 12; // frames for which the finished film stays
const AT_ONCE = { mode: "immediate", transition: { duration: 0 }, frame: { duration: 0, redraw: false } };
const CONFIG = { displayModeBar: false, showSendToCloud: false, showTips: false, doubleClick: "reset" };

// Plotly takes a second to start, and blocks the page meanwhile. So a frame is shown first.
function loadPlotly(path) {
  return (window.swarmlensPlotly ??= new Promise((loaded) => requestAnimationFrame(() => setTimeout(() =>
    document.head.append(Object.assign(document.createElement("script"), { src: `/${path}`, onload: () => loaded(window.Plotly) })), 100))));
}

// The server leaves Plotly's kinds of trace unstarted, but for scatter.
function startTraces(Plotly, traces) {
  const started = (Plotly.started ??= new Set(["scatter"]));
  while (Plotly.unstarted?.length && traces.some((trace) => !started.has(trace.type))) {
    const kind = Plotly.unstarted.shift()();
    Plotly.register(kind);
    started.add(kind.name);
  }
}

const feeds = new Map(); // by address: the views that follow it

async function follow(address, view) {
  if (feeds.has(address)) return feeds.get(address).add(view);
  const views = new Set([view]), following = () => [...views].filter((each) => each.root.isConnected && each.data.feed === address);
  feeds.set(address, views);
  while (following().length) {
    const began = performance.now();
    const { charts = {}, pause = 2 } = await fetch(`/${address}`).then((reply) => reply.json()).catch(() => ({})); // or try again
    for (const each of following()) each.show({ ...each.data, ...charts[each.data.title] });
    await new Promise((done) => setTimeout(done, Math.max(20, began + 1000 * pause - performance.now())));
  }
  feeds.delete(address);
}

function save(name, type, content) {
  const href = URL.createObjectURL(new Blob([content], { type }));
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 10000);
}

function toCsv({ data, layout }) {
  const words = (html) => new DOMParser().parseFromString(html, "text/html").documentElement.textContent;
  // A spreadsheet would run text that starts like a formula.
  const cell = (value) => typeof value !== "string" ? value ?? "" :
    `"${words(value).replace(/^(?=\s*[=+\-@])/, "'").replaceAll('"', '""')}"`;
  const rows = [["series", "x", "y", "z", "low", "high"]];
  for (const trace of data.filter((each) => each.type !== "box" && !each.meta?.decoration)) {
    const at = (along, i) => {
      const axis = layout[`${along}axis${(trace[`${along}axis`] ?? "").slice(1)}`];
      if (trace.meta?.exact === along) return trace.customdata[i];
      return axis?.labelalias?.[Math.round(trace[along][i])] ?? trace[along][i];
    };
    if (trace.meta?.exact === "z") trace.customdata.forEach((z, i) => rows.push([trace.name, at("x", i), at("y", i), ...z]));
    else trace.x.forEach((x, i) => {
      const [error, value] = trace.error_x ? [trace.error_x, x] : [trace.error_y, trace.y[i]];
      const ends = error ? [[error.arrayminus[i], -1], [error.array[i], 1]].map(([d, s]) => d === null ? "" : value + s * d) : [];
      if (x !== null) rows.push([trace.name, at("x", i), at("y", i), "", ...ends]);
    });
  }
  return rows.map((row) => rows[0].map((_, i) => cell(row[i] === "" ? null : row[i])).join(",")).join("\n") + "\n";
}

class View {
  constructor(root) {
    const part = (selector) => root.querySelector(selector);
    Object.assign(this, { root, part, plot: part(".plot"), canvases: [...root.querySelectorAll("canvas")], slider: part("input"), time: 0 });
    part(".svg").onclick = () => this.saveSvg();
    part(".csv").onclick = () => save(this.fileName("csv"), "text/csv", toCsv(JSON.parse(this.data.figure)));
    part(".play").onclick = () => this.play(!this.playing);
    this.slider.oninput = () => { this.play(false); this.time = +this.slider.value; this.paint(); };
    this.plot.addEventListener("pointerdown", () => { // an update in the middle of a drag would end the drag
      this.held = true;
      addEventListener("pointerup", () => setTimeout(() => { this.held = false; this.draw(); }, 60), { once: true });
    }, true);
    new ResizeObserver(() => { this.width = root.clientWidth; this.draw(); }).observe(root);
    const watchTheme = setInterval(() => root.isConnected ? this.draw() : (clearInterval(watchTheme), this.Plotly?.purge(this.plot)), 500);
  }

  async update(data) {
    if (data.feed && data.feed === this.data?.feed) return; // the feed is ahead
    await this.show(data);
    if (data.feed) follow(data.feed, this);
  }

  async show(data) {
    const before = this.data;
    this.data = data;
    if (data.title !== before?.title) this.part("b").textContent = data.title;
    if (data.sentence !== before?.sentence) this.part("figcaption").innerHTML = data.sentence; // escaped by the server
    this.plot.style.height = `${data.height}px`;
    this.plot.setAttribute("aria-label", data.title);
    if (!this.Plotly && !before) this.sketch();
    this.Plotly ??= await loadPlotly(data.plotly);
    this.draw();
    if (data.moving !== before?.moving) this.play(data.moving && !matchMedia("(prefers-reduced-motion)").matches);
  }

  draw() {
    const style = getComputedStyle(this.root), { width } = this;
    const look = [style.color, width, this.data.height].join(), fresh = this.data.figure !== this.drawn;
    if (!this.Plotly || this.held || !width || (!fresh && look === this.look)) return;
    const { data, layout } = JSON.parse(this.data.figure);
    startTraces(this.Plotly, data);
    const frame = JSON.stringify([look, this.data.revision, layout, data.map((trace) => ({ ...trace, x: !trace.x?.length, y: 0 }))]);
    const quick = layout.meta?.steady && frame === this.frame;
    [this.drawn, this.look, this.frame] = [this.data.figure, look, frame];
    this.root.dataset.updates = +(this.root.dataset.updates ?? 0) + fresh;
    if (quick) // the axes and the legend stand, so only the curves need drawing
      return this.Plotly.animate(this.plot, { data: data.map(({ x, y }) => ({ x, y })) }, AT_ONCE).catch(() => {});
    this.painted = data.filter((trace) => trace.meta?.swarm || trace.meta?.cloud);
    const shown = data.flatMap((trace) => this.painted.includes(trace) ? standIns(trace) : trace);
    const font = { color: style.color, family: style.fontFamily, size: 13 };
    this.Plotly.react(this.plot, shown, { ...layout, font, width, height: this.data.height, uirevision: this.data.revision }, CONFIG);
    this.plot.removeAllListeners("plotly_afterplot");
    this.plot.on("plotly_afterplot", () => this.paint());
    this.last = Math.max(0, ...this.painted.map((trace) => trace.meta.swarm ? trace.x.length / trace.meta.swarm - 1 : 0));
    this.part(".player").hidden = !this.last;
    this.slider.max = this.last;
    if (fresh) this.time = this.playing === false ? this.last : 0;
    this.paint();
  }

  // A swarm's whole film, on stand-in axes, until Plotly has drawn real ones.
  sketch() {
    const { data, layout } = JSON.parse(this.data.figure), width = this.root.clientWidth, { height } = this.data;
    this.painted = data.filter((trace) => trace.meta?.swarm);
    const side = Math.min(width / this.painted.length - 40, height - 55), reach = layout.xaxis?.range?.[1];
    const axis = (_offset, sign) => ({ _offset, _length: side, c2p: (value) => (1 + sign * value / reach) * side / 2 });
    this.standIn = { width, height, font: { color: getComputedStyle(this.root).color } };
    this.painted.forEach((trace, i) => Object.assign(this.standIn, {
      [trace.xaxis.replace("x", "xaxis")]: axis(30 + i * width / this.painted.length, 1), [trace.yaxis.replace("y", "yaxis")]: axis(24, -1) }));
    this.time = this.last = Math.max(0, ...this.painted.map((trace) => trace.x.length / trace.meta.swarm - 1));
    this.paint();
  }

  play(playing) {
    if (this.playing === undefined && !playing) { this.time = this.last; this.paint(); }
    this.playing = playing;
    this.part(".play").textContent = playing ? "Freeze" : "Play";
    clearInterval(this.timer);
    let then = performance.now();
    const step = () => {
      const now = performance.now();
      this.time = (this.time + Math.min(now - then, 200) / 1000 * FRAMES_A_SECOND) % (this.last + HOLD);
      then = now;
      if (!this.root.isConnected) clearInterval(this.timer);
      else if (!document.hidden) this.paint(false);
    };
    if (playing && this.last) this.timer = setInterval(step, 50);
  }

  // The pile only grows, so each frame of a film adds to a canvas of its own and redraws only the particles.
  paint(anew = true) {
    const layout = this.plot._fullLayout ?? this.standIn, [pile, top] = this.canvases, time = Math.min(this.time, this.last);
    for (const canvas of this.canvases) canvas.hidden = !this.painted?.length;
    if (pile.hidden || !layout || (!anew && time === this.shown)) return;
    const from = anew || time < this.shown ? 0 : Math.floor(this.shown) + 1;
    const [below, above] = this.canvases.map((canvas) => {
      if (anew) [canvas.width, canvas.height] = [layout.width * devicePixelRatio, layout.height * devicePixelRatio];
      if (canvas === top || !from) canvas.getContext("2d").clearRect(0, 0, canvas.width, canvas.height);
      return canvas.getContext("2d");
    });
    for (const trace of this.painted) {
      const [X, Y] = ["x", "y"].map((along) => layout[`${along}axis${(trace[`${along}axis`] ?? "").slice(1)}`]);
      const size = trace.meta.swarm ?? 0, dot = trace.marker.size;
      const frame = size && Math.min(time, trace.x.length / size - 1), whole = Math.floor(frame);
      for (const pen of [below, above]) {
        pen.save();
        pen.scale(devicePixelRatio, devicePixelRatio);
        pen.translate(X._offset, Y._offset);
        pen.beginPath();
        pen.rect(0, 0, X._length, Y._length);
        pen.clip();
        [pen.fillStyle, pen.strokeStyle] = [trace.marker.color, layout.font.color];
      }
      below.globalAlpha = size ? 0.45 : 1;
      for (let i = from * size; i < (size ? (whole + 1) * size : trace.x.length); i++)
        if (trace.x[i] !== null && trace.y[i] !== null) below.fillRect(X.c2p(trace.x[i]) - dot / 2, Y.c2p(trace.y[i]) - dot / 2, dot, dot);
      const particle = sprite(trace.marker.color, layout.font.color);
      for (let i = whole * size; i < (whole + 1) * size; i++) {
        const now = (path) => path[i] + ((path[i + size] ?? path[i]) - path[i]) * (frame - whole);
        above.drawImage(particle, X.c2p(now(trace.x)) - 5, Y.c2p(now(trace.y)) - 5, 10, 10);
      }
      below.restore();
      above.restore();
    }
    if (from <= time) [this.slider.value, this.part("output").textContent] = [time, `iteration ${Math.floor(time)}`];
    this.shown = time;
  }

  fileName(extension) {
    return `${this.data.title.toLowerCase().replace(/\W+/g, "-").slice(0, 60)}.${extension}`;
  }

  async saveSvg() {
    const { data } = JSON.parse(this.data.figure);
    const layout = { ...this.plot.layout, font: { color: "#1c2430", family: "Helvetica, Arial, sans-serif", size: 14 } };
    const size = { width: Math.max(this.root.clientWidth, 640), height: Math.max(this.data.height, 380) };
    const url = await this.Plotly.toImage({ data, layout: structuredClone(layout) }, { format: "svg", ...size });
    save(this.fileName("svg"), "image/svg+xml", decodeURIComponent(url.slice(url.indexOf(",") + 1)));
  }
}

const sprites = {};

function sprite(fill, outline) {
  if (!sprites[fill + outline]) {
    const size = 10 * devicePixelRatio, canvas = sprites[fill + outline] = new OffscreenCanvas(size, size);
    const pen = Object.assign(canvas.getContext("2d"), { fillStyle: fill, strokeStyle: outline, lineWidth: size / 10 });
    pen.arc(size / 2, size / 2, 0.36 * size, 0, 7);
    pen.fill();
    pen.stroke();
  }
  return sprites[fill + outline];
}

// These keep a painted trace's place in the legend and in the range of the axes.
function standIns(trace) {
  const ends = (values) => [Math.min, Math.max].map((pick) => values.filter((v) => v !== null).reduce((a, b) => pick(a, b), values.find((v) => v !== null)));
  const unseen = { ...trace, x: [null], y: [null], customdata: undefined, hoverinfo: "skip" };
  return [unseen, { ...unseen, x: ends(trace.x), y: ends(trace.y), opacity: 0, showlegend: false }];
}

export default function ({ data, parentElement }) {
  const root = parentElement.querySelector(".chart");
  (root.view ??= new View(root)).update(data);
}
