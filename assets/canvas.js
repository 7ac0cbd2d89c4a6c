// What Plotly would draw too slowly is painted on two canvases above its axes: swarms, clouds and moving curves.
// A swarm's `meta` gives its size. Its pile of past positions only grows, so that has the lower canvas to itself.
// A trail's `meta` can give a readout for each frame, and the layout's `meta` a label for each frame and a close-up.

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

const frameLabel = (layout, frame) => layout.meta?.frames?.[frame] ?? `iteration ${frame}`;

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
      if (pen === top && trace.meta?.readouts) paintReadout(top, X, trace.meta.readouts, frame, layout.font);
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
  if (layout.meta?.closeUp?.zooms[frame]) paintCloseUps(top, layout, traces, frame);
}

// It stands between a panel and its name. A run that has ended keeps its last one.
function paintReadout(pen, X, readouts, frame, font) {
  Object.assign(pen, { font: `600 ${font.size}px ${font.family}`, textAlign: "center", textBaseline: "bottom", fillStyle: font.color });
  pen.fillText(readouts[Math.min(frame, readouts.length - 1)], X._length / 2, -1, X._length);
}

const CLOSE_UP_SHARE = 0.44; // of a panel's side, which leaves its middle free

// A corner of each panel shows the surroundings of one point, magnified. All panels have the same zoom.
function paintCloseUps(pen, layout, traces, frame) {
  const { centre, zooms } = layout.meta.closeUp, zoom = zooms[frame], { color, family, size } = layout.font;
  const background = getComputedStyle(pen.canvas).getPropertyValue("--st-background-color");
  for (const swarm of traces.filter((trace) => trace.meta?.swarm)) {
    const [X, Y] = ["x", "y"].map((along) => layout[axisName(swarm, along)]);
    const side = CLOSE_UP_SHARE * X._length, centreX = X.c2p(centre[0]), centreY = Y.c2p(centre[1]);
    const left = centreX < X._length / 2 ? X._length - side - 1 : 1; // the corner that is furthest from the point
    const upper = centreY < Y._length / 2 ? Y._length - side - 1 : 1;
    const magnified = (axis, middle, start) => ({
      _length: X._length,
      c2p: (value) => start + side / 2 + zoom * (value - middle) * axis._m, // `_m` is in pixels a unit
    });
    const nearX = magnified(X, centre[0], left), nearY = magnified(Y, centre[1], upper);

    pen.save();
    pen.scale(devicePixelRatio, devicePixelRatio);
    pen.translate(X._offset, Y._offset);
    pen.beginPath();
    pen.rect(left, upper, side, side);
    Object.assign(pen, { fillStyle: background, strokeStyle: color, lineWidth: 1 });
    pen.fill();
    pen.stroke();
    pen.clip();
    const onPanel = traces.filter((trace) => trace.xaxis === swarm.xaxis);
    const trail = onPanel.find((trace) => trace.meta.trail), shown = Math.min(frame, lastFrame(swarm));
    paintParticles(pen, nearX, nearY, swarm, shown, color);
    for (const mark of onPanel.filter((trace) => trace.meta.mark)) paintMark(pen, nearX, nearY, mark, color);
    paintRing(pen, nearX.c2p(trail.x[shown]), nearY.c2p(trail.y[shown]), color);

    const label = `zoom × ${zoom.toLocaleString("en")}`;
    Object.assign(pen, { font: `${size - 1}px ${family}`, textAlign: "left", textBaseline: "top" });
    pen.fillStyle = background;
    pen.fillRect(left + 1, upper + 1, Math.min(pen.measureText(label).width + 4, side - 2), size);
    pen.fillStyle = color;
    pen.fillText(label, left + 3, upper + 2, side - 6);
    pen.restore();
  }
}

function paintRing(pen, x, y, colour) {
  pen.beginPath();
  pen.arc(x, y, 10, 0, 2 * Math.PI);
  Object.assign(pen, { strokeStyle: colour, lineWidth: 1.5 });
  pen.stroke();
}

function paintDots(pen, X, Y, { x, y, marker }, first, end) {
  pen.fillStyle = marker.color;
  for (let i = first; i < end; i++)
    if (x[i] !== null && y[i] !== null) pen.fillRect(X.c2p(x[i]) - marker.size / 2, Y.c2p(y[i]) - marker.size / 2, marker.size, marker.size);
}

// Only whole iterations are shown. Between two of them, even random search would seem to crowd the centre.
function paintSwarm(pile, top, X, Y, trace, frame, from, outline) {
  const size = trace.meta.swarm;
  pile.globalAlpha = 0.45;
  paintDots(pile, X, Y, { ...trace, marker: { ...trace.marker, size: 0.3 * particleWidth(X) } }, from * size, (frame + 1) * size);
  paintParticles(top, X, Y, trace, frame, outline);
}

const particleWidth = (X) => Math.max(10, X._length / 32);

function paintParticles(pen, X, Y, trace, frame, outline) {
  const size = trace.meta.swarm, particle = sprite(trace.marker.color, outline), width = particleWidth(X);
  for (let i = frame * size; i < (frame + 1) * size; i++)
    if (trace.x[i] !== null && trace.y[i] !== null) pen.drawImage(particle, X.c2p(trace.x[i]) - width / 2, Y.c2p(trace.y[i]) - width / 2, width, width);
}

function paintMark(pen, X, Y, { x, y, marker, meta }, outline) {
  Object.assign(pen, { font: "20px sans-serif", textAlign: "center", textBaseline: "middle", fillStyle: marker.color, strokeStyle: outline, lineWidth: 0.7 });
  const ink = pen.measureText(meta.mark), drop = (ink.actualBoundingBoxAscent - ink.actualBoundingBoxDescent) / 2; // centres the glyph
  for (const draw of ["fillText", "strokeText"]) pen[draw](meta.mark, X.c2p(x[0]), Y.c2p(y[0]) + drop);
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
