// One Plotly chart that is updated in place, so that it neither flickers nor loses its zoom.
// Traces marked `swarm` or `cloud` in their `meta` are painted on a canvas above it: the first are played as a film.

const FRAMES_A_SECOND = 6; // iterations of a swarm; positions between them are interpolated
const HOLD = 12; // frames for which the finished film stays
const CONFIG = { displayModeBar: false, showSendToCloud: false, showTips: false, doubleClick: "reset" };

function loadPlotly(path) {
  const from = (src) => new Promise((resolve, reject) =>
    document.head.append(Object.assign(document.createElement("script"), { src, onload: resolve, onerror: reject })));
  // Streamlit may bring a Plotly of its own; a page's address may be one level down.
  return (window.swarmlensPlotly ??= from(path).catch(() => from("/" + path)).then(() => window.Plotly));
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
    Object.assign(this, { root, part, plot: part(".plot"), canvas: part("canvas"), slider: part("input"), time: 0 });
    part(".svg").onclick = () => this.saveSvg();
    part(".csv").onclick = () => save(this.fileName("csv"), "text/csv", toCsv(JSON.parse(this.data.figure)));
    part(".play").onclick = () => this.play(!this.playing);
    this.slider.oninput = () => { this.play(false); this.time = +this.slider.value; this.paint(); };
    this.plot.addEventListener("pointerdown", () => { // an update in the middle of a drag would end the drag
      this.held = true;
      addEventListener("pointerup", () => setTimeout(() => { this.held = false; this.draw(); }, 60), { once: true });
    }, true);
    new ResizeObserver(() => this.draw()).observe(root);
    const watchTheme = setInterval(() => root.isConnected ? this.draw() : (clearInterval(watchTheme), this.Plotly?.purge(this.plot)), 500);
  }

  async update(data) {
    const before = this.data;
    this.data = data;
    this.part("b").textContent = data.title;
    this.part("figcaption").textContent = data.sentence;
    this.plot.style.height = `${data.height}px`;
    this.plot.setAttribute("aria-label", `${data.title}. ${data.sentence}`);
    this.Plotly ??= await loadPlotly(data.plotly);
    this.draw();
    if (data.moving !== before?.moving) this.play(data.moving && !matchMedia("(prefers-reduced-motion)").matches);
  }

  draw() {
    const style = getComputedStyle(this.root), width = this.root.clientWidth;
    const look = [style.color, width, this.data.height].join(), fresh = this.data.figure !== this.drawn;
    if (!this.Plotly || this.held || !width || (!fresh && look === this.look)) return;
    [this.drawn, this.look] = [this.data.figure, look];
    const { data, layout } = JSON.parse(this.drawn);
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
    this.root.dataset.updates = +(this.root.dataset.updates ?? 0) + fresh;
    this.paint();
  }

  play(playing) {
    if (this.playing === undefined && !playing) { this.time = this.last; this.paint(); }
    this.playing = playing;
    this.part(".play").textContent = playing ? "Freeze" : "Play";
    cancelAnimationFrame(this.request);
    let then = performance.now();
    const step = (now) => {
      if (!this.root.isConnected) return;
      if (now - then > 38) {
        this.time = (this.time + Math.min(now - then, 200) / 1000 * FRAMES_A_SECOND) % (this.last + HOLD);
        then = now;
        this.paint();
      }
      this.request = requestAnimationFrame(step);
    };
    if (playing && this.last) this.request = requestAnimationFrame(step);
  }

  paint() {
    const { canvas } = this, layout = this.plot._fullLayout, ratio = devicePixelRatio;
    canvas.hidden = !this.painted?.length;
    if (canvas.hidden || !layout) return;
    [canvas.width, canvas.height] = [layout.width * ratio, layout.height * ratio];
    const pen = canvas.getContext("2d"), time = Math.min(this.time, this.last);
    pen.scale(ratio, ratio);
    for (const trace of this.painted) {
      const [X, Y] = ["x", "y"].map((along) => layout[`${along}axis${(trace[`${along}axis`] ?? "").slice(1)}`]);
      const size = trace.meta.swarm, dot = trace.marker.size;
      const frame = size && Math.min(time, trace.x.length / size - 1), whole = Math.floor(frame);
      pen.save();
      pen.beginPath();
      pen.rect(X._offset, Y._offset, X._length, Y._length);
      pen.clip();
      pen.translate(X._offset, Y._offset);
      [pen.fillStyle, pen.globalAlpha] = [trace.marker.color, size ? 0.45 : 1];
      for (let i = 0; i < (size ? (whole + 1) * size : trace.x.length); i++)
        if (trace.x[i] !== null && trace.y[i] !== null) pen.fillRect(X.c2p(trace.x[i]) - dot / 2, Y.c2p(trace.y[i]) - dot / 2, dot, dot);
      [pen.globalAlpha, pen.strokeStyle] = [1, layout.font.color];
      for (let i = whole * size; i < (whole + 1) * size; i++) {
        const now = (path) => path[i] + ((path[i + size] ?? path[i]) - path[i]) * (frame - whole);
        pen.beginPath();
        pen.arc(X.c2p(now(trace.x)), Y.c2p(now(trace.y)), 3.6, 0, 7);
        pen.fill();
        pen.stroke();
      }
      pen.restore();
    }
    this.slider.value = time;
    this.part("output").textContent = `iteration ${Math.floor(time)}`;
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
