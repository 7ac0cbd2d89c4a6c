// One Plotly chart that is updated in place, so that it neither flickers nor loses its zoom.
// It is loaded together with canvas.js and saving.js.

const FRAMES_A_SECOND = 5; // iterations of a swarm
const HOLD = 12; // frames for which the finished film stays
const CONFIG = { displayModeBar: false, showSendToCloud: false, showTips: false, doubleClick: "reset" };

const loadPlotly = (path) => window.swarmlensPlotly ??= new Promise((loaded) =>
  document.head.append(Object.assign(document.createElement("script"), { src: `/${path}`, onload: () => loaded(window.Plotly) })));

// New charts take turns, so that the browser shows each as soon as it is drawn, and not only when all are.
let lastTurn = Promise.resolve();
const nextTurn = () => lastTurn = lastTurn.then(() => new Promise((begin) => setTimeout(begin)));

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
    const place = document.querySelector(`[data-feed="${address}"]`);
    if (finding && finding !== said && place) place.innerHTML = said = finding; // escaped by the server
    await new Promise((done) => setTimeout(done, Math.max(20, began + 1000 * pause - performance.now())));
  }
  feeds.delete(address);
}

// Cuts the names above panels, so that they never reach each other. The whole name shows on hovering.
function fitNames(layout, width, font) {
  const names = layout.annotations?.filter((each) => each.name === "panel") ?? [];
  if (!names.length) return;
  const pen = Object.assign(new OffscreenCanvas(1, 1).getContext("2d"), { font: `${font.size}px ${font.family}` });
  const room = width / names.length - 30;
  for (const name of names) {
    const [, swatch, whole] = name.text.match(/^(<span.*?span>)(.*)$/s);
    let words = plainText(whole);
    while (words.length > 3 && pen.measureText(`● ${words}`).width > room) words = `${words.slice(0, -2)}…`;
    if (words !== plainText(whole)) Object.assign(name, { text: `${swatch} ${escaped(words)}`, hovertext: whole });
  }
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
    new ResizeObserver(([{ contentRect }]) => { this.size = contentRect; this.draw(); }).observe(part(".stage"));
    const watch = setInterval(() => { // for another theme, and for what has come or gone above the chart
      if (root.isConnected) { this.fit(); this.draw(); }
      else { clearInterval(watch); this.Plotly?.purge(this.plot); }
    }, 400);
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
    if (!before || !data.feed) this.fit();
    this.plot.setAttribute("aria-label", data.title);
    if (!this.Plotly) {
      const Plotly = await loadPlotly(data.plotly);
      if (!document.hidden) await nextTurn(); // a hidden tab's timers are slowed down
      this.Plotly = Plotly;
    }
    this.draw();
    if (data.moving !== before?.moving) this.play(data.moving && !matchMedia("(prefers-reduced-motion)").matches);
  }

  // The style sheet gives a chart the room between the top of its group and the foot of the window.
  fit() {
    const group = this.root.closest("[class*=st-key-charts]") ?? this.root, main = this.root.closest("[data-testid=stMain]");
    const top = Math.round(group.getBoundingClientRect().top + (main?.scrollTop ?? 0)), { least, below, rows } = this.data;
    for (const [name, value] of Object.entries({ top: `${top}px`, least: `${least}px`, below: `${below / 15}em`, rows }))
      this.root.style.setProperty(`--${name}`, value);
  }

  draw() {
    const style = getComputedStyle(this.root), { figure, revision, feed } = this.data;
    const [width, height] = [this.size?.width, this.size?.height].map(Math.floor);
    const look = [style.color, width, height, !feed].join(), fresh = figure !== this.drawn;
    if (!this.Plotly || this.held || !width || (!fresh && look === this.look)) return;
    [this.drawn, this.look] = [figure, look];
    this.root.dataset.updates = +(this.root.dataset.updates ?? 0) + fresh;
    const { data, layout } = JSON.parse(figure);
    this.painted = data.filter((trace) => feed || ["swarm", "cloud", "trail", "mark"].some((kind) => trace.meta?.[kind]));
    const shown = data.flatMap((trace) => this.painted.includes(trace) ? standIns(trace) : trace);
    const frame = feed && JSON.stringify([look, revision, layout, shown]);
    if (!feed || frame !== this.frame) { // while a feed moves only the curves, the axes and the legend stand
      const font = { color: style.color, family: style.fontFamily, size: Math.round(0.87 * parseFloat(style.fontSize)) };
      fitNames(layout, Math.min(width, 2 * height), font);
      this.Plotly.react(this.plot, shown, { ...layout, font, width, height, uirevision: revision }, CONFIG);
      this.plot.removeAllListeners("plotly_afterplot");
      this.plot.on("plotly_afterplot", () => this.paint());
      this.plot.removeAllListeners("plotly_click");
      if (this.data.clickable) this.plot.on("plotly_click", ({ points }) => this.tellPage("clicked", points[0].text));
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
    const layout = this.plot._fullLayout, frame = Math.floor(Math.min(this.time, this.last)), hidden = !this.painted?.length;
    for (const canvas of this.canvases) if (canvas.hidden !== hidden) canvas.hidden = hidden;
    if (hidden || !layout || (!anew && frame === this.shown)) return;
    const from = anew || frame < this.shown ? 0 : this.shown + 1;
    paintTraces(this.canvases, layout, this.painted.filter((trace, i) => !this.data.feed || this.plot.data[i].visible !== "legendonly"), frame, from);
    if (this.last) [this.slider.value, this.part("output").textContent] = [frame, frameLabel(layout, frame)];
    this.shown = frame;
  }

  fileName(extension) {
    return `${this.data.title.toLowerCase().replace(/\W+/g, "-").slice(0, 60)}.${extension}`;
  }

  async saveSvg() {
    const { data, layout: { annotations } } = JSON.parse(this.data.figure), layout = { ...this.plot.layout, annotations };
    save(this.fileName("svg"), "image/svg+xml", await toSvg(this.Plotly, this.data.title, data, layout));
  }
}

export default function ({ data, parentElement, setTriggerValue }) {
  const root = parentElement.querySelector(".chart");
  root.view ??= new View(root);
  root.view.tellPage = setTriggerValue;
  root.view.update(data);
}
