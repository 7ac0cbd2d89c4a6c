// What Plotly would draw too slowly is painted on two canvases above its axes: swarms, clouds and moving curves.
// A swarm's `meta` gives its size. Its pile of past positions only grows, so that has the lower canvas to itself.

const sprites = {};

function sprite(fill, outline) {
  if (!sprites[fill + outline]) {
    const size = 20 * devicePixelRatio, canvas = sprites[fill + outline] = new OffscreenCanvas(size, size);
    const pen = Object.assign(canvas.getContext("2d"), { fillStyle: fill, strokeStyle: outline, lineWidth: size / 10 });
    pen.arc(size / 2, size / 2, 0.36 * size, 0, 7);
    pen.fill();
    pen.stroke();
  }
  return sprites[fill + outline];
}

const lastFrame = (trace) => trace.meta?.swarm ? trace.x.length / trace.meta.swarm - 1 : 0;

// These keep a painted trace's place in the legend, and that of dots in the range of the axes.
function standIns(trace) {
  const unseen = { ...trace, x: [null], y: [null], customdata: undefined, hoverinfo: "skip" };
  if (!trace.marker) return unseen;
  const ends = (values) => [Math.min, Math.max].map((pick) => values.reduce((a, b) => a === null || b === null ? a ?? b : pick(a, b)));
  return [unseen, { ...unseen, x: ends(trace.x), y: ends(trace.y), opacity: 0, showlegend: false }];
}

const axisName = (trace, along) => `${along}axis${(trace[`${along}axis`] ?? "").slice(1)}`;

// The lower canvas already holds the frames before `from`.
function paintTraces(canvases, layout, traces, frame, from) {
  const [pile, top] = canvases.map((canvas, above) => {
    const [width, height] = [layout.width, layout.height].map((size) => Math.floor(size * devicePixelRatio));
    if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
    if (above || !from) canvas.getContext("2d").clearRect(0, 0, width, height);
    return canvas.getContext("2d");
  });
  traces.forEach((trace, index) => {
    const [X, Y] = ["x", "y"].map((along) => layout[axisName(trace, along)]);
    for (const pen of [pile, top]) {
      pen.save();
      pen.scale(devicePixelRatio, devicePixelRatio);
      pen.translate(X._offset, Y._offset);
      pen.beginPath();
      pen.rect(0, 0, X._length, Y._length);
      pen.clip();
    }
    if (trace.meta?.swarm) paintSwarm(pile, top, X, Y, trace, Math.min(frame, lastFrame(trace)), from, layout.font.color);
    else if (trace.meta?.trail) paintCurve(top, X, Y, { ...trace, x: trace.x.slice(0, frame + 1) });
    else if (trace.meta?.mark) paintMark(top, X, Y, trace, layout.font.color);
    else if (trace.marker) paintDots(pile, X, Y, trace, 0, trace.x.length);
    else paintCurve(top, X, Y, trace, traces[index - 1]);
    for (const pen of [pile, top]) pen.restore();
  });
}

function paintDots(pen, X, Y, { x, y, marker }, first, end) {
  pen.fillStyle = marker.color;
  for (let i = first; i < end; i++)
    if (x[i] !== null && y[i] !== null) pen.fillRect(X.c2p(x[i]) - marker.size / 2, Y.c2p(y[i]) - marker.size / 2, marker.size, marker.size);
}

// Only whole iterations are shown. Between two of them, even random search would seem to crowd the centre.
function paintSwarm(pile, top, X, Y, trace, frame, from, outline) {
  const size = trace.meta.swarm, particle = sprite(trace.marker.color, outline), width = Math.max(10, X._length / 32);
  pile.globalAlpha = 0.45;
  paintDots(pile, X, Y, { ...trace, marker: { ...trace.marker, size: 0.3 * width } }, from * size, (frame + 1) * size);
  for (let i = frame * size; i < (frame + 1) * size; i++)
    if (trace.x[i] !== null && trace.y[i] !== null) top.drawImage(particle, X.c2p(trace.x[i]) - width / 2, Y.c2p(trace.y[i]) - width / 2, width, width);
}

function paintMark(pen, X, Y, { x, y, marker }, outline) {
  Object.assign(pen, { font: "20px sans-serif", textAlign: "center", textBaseline: "middle", fillStyle: marker.color, strokeStyle: outline, lineWidth: 0.7 });
  for (const draw of ["fillText", "strokeText"]) pen[draw]("★", X.c2p(x[0]), Y.c2p(y[0]));
}

function paintCurve(pen, X, Y, trace, below) {
  const follow = (x, y, joined) => x.forEach((_, i) => {
    const known = x[i] !== null && y[i] !== null, height = Math.max(-1e5, Math.min(1e5, Y.c2p(y[i]))); // a path has its limits
    if (known) pen[joined ? "lineTo" : "moveTo"](X.c2p(x[i]), height);
    joined = known;
  });
  pen.beginPath();
  follow(trace.x, trace.y, false);
  Object.assign(pen, { strokeStyle: trace.line.color, fillStyle: trace.fillcolor, lineWidth: trace.line.width, lineJoin: "round" });
  if (trace.line.width) pen.stroke();
  if (trace.fill === "tonexty") follow(below.x.toReversed(), below.y.toReversed(), true);
  if (trace.fill === "tozeroy") follow(["findLast", "find"].map((find) => trace.x[find]((_, i) => trace.y[i] !== null)), [0, 0], true);
  if (trace.fill) pen.fill();
}
