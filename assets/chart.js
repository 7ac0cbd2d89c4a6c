// One Plotly chart that is updated in place, so that it neither flickers nor loses its zoom.
// It is loaded together with canvas.js and saving.js.

const FRAMES_A_SECOND = 6; // iterations of a swarm; positions between them are interpolated
const HOLD = 12; // frames for which the finished film stays
const CONFIG = { displayModeBar: false, showSendToCloud: false, showTips: false, doubleClick: "reset" };

const loadPlotly = (path) => window.swarmlensPlotly ??= new Promise((loaded) =>
  document.head.append(Object.assign(document.createElement("script"), { src: `/${path}`, onload: () => loaded(window.Plotly) })));

const feeds = new Map(); // by address: the views that follow it

async function follow(address, view) {
  if (feeds.has(address)) return feeds.get(address).add(view);
  const views = new Set([view]), following = () => [...views].filter((each) => each.root.isConnected && each.data.feed === address);
  let said;
  feeds.set(address, views);
  while (following().length) {
    const began = performance.now();
    const { charts = {}, finding, pause = 2 } = await fetch(`/${address}`).then((reply) => reply.json()).catch(() => ({})); // or try again
    for (const each of following()) each.show({ ...each.data, ...charts[each.data.title] });
    const place = document.querySelector(".st-key-live .verdict");
    if (finding && finding !== said && place && following().length) place.outerHTML = said = finding; // escaped by the server
    await new Promise((done) => setTimeout(done, Math.max(20, began + 1000 * pause - performance.now())));
  }
  feeds.delete(address);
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
    this.Plotly ??= await loadPlotly(data.plotly);
    this.draw();
    if (data.moving !== before?.moving) this.play(data.moving && !matchMedia("(prefers-reduced-motion)").matches);
  }

  draw() {
    const style = getComputedStyle(this.root), { width } = this, { figure, height, revision, feed } = this.data;
    const look = [style.color, width, height, !feed].join(), fresh = figure !== this.drawn;
    if (!this.Plotly || this.held || !width || (!fresh && look === this.look)) return;
    [this.drawn, this.look] = [figure, look];
    this.root.dataset.updates = +(this.root.dataset.updates ?? 0) + fresh;
    const { data, layout } = JSON.parse(figure);
    this.painted = data.filter((trace) => feed || trace.meta?.swarm || trace.meta?.cloud);
    const shown = data.flatMap((trace) => this.painted.includes(trace) ? standIns(trace) : trace);
    const frame = feed && JSON.stringify([look, revision, layout, shown]);
    if (!feed || frame !== this.frame) { // while a feed moves only the curves, the axes and the legend stand
      const font = { color: style.color, family: style.fontFamily, size: 13 };
      this.Plotly.react(this.plot, shown, { ...layout, font, width, height, uirevision: revision }, CONFIG);
      this.plot.removeAllListeners("plotly_afterplot");
      this.plot.on("plotly_afterplot", () => this.paint());
      this.slider.max = this.last = Math.max(0, ...this.painted.map(lastFrame));
      this.part(".player").hidden = !this.last;
    }
    this.frame = frame;
    if (fresh) this.time = this.playing === false ? this.last : 0;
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

  paint(anew = true) {
    const layout = this.plot._fullLayout, time = Math.min(this.time, this.last), hidden = !this.painted?.length;
    for (const canvas of this.canvases) if (canvas.hidden !== hidden) canvas.hidden = hidden;
    if (hidden || !layout || (!anew && time === this.shown)) return;
    const from = anew || time < this.shown ? 0 : Math.floor(this.shown) + 1;
    paintTraces(this.canvases, layout, this.painted.filter((trace, i) => !this.data.feed || this.plot.data[i].visible !== "legendonly"), time, from);
    if (this.last && from <= time) [this.slider.value, this.part("output").textContent] = [time, `iteration ${Math.floor(time)}`];
    this.shown = time;
  }

  fileName(extension) {
    return `${this.data.title.toLowerCase().replace(/\W+/g, "-").slice(0, 60)}.${extension}`;
  }

  async saveSvg() {
    const { data } = JSON.parse(this.data.figure);
    save(this.fileName("svg"), "image/svg+xml", await toSvg(this.Plotly, data, this.plot.layout, this.root.clientWidth, this.data.height));
  }
}

export default function ({ data, parentElement }) {
  const root = parentElement.querySelector(".chart");
  (root.view ??= new View(root)).update(data);
}
