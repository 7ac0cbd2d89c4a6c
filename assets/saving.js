// A chart as a file.

const plainText = (html) => new DOMParser().parseFromString(html, "text/html").documentElement.textContent;
const escaped = (text) => text.replaceAll("&", "&amp;").replaceAll("<", "&lt;");

// An axis whose meaning is plain on the page has its label in the layout's `meta`.
const axisLabel = (layout, name) => layout[name]?.title?.text || layout.meta?.[name[0]] || "";

function save(name, type, content) {
  const href = URL.createObjectURL(new Blob([content], { type }));
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 10000);
}

function toCsv({ data, layout }) {
  // A spreadsheet would run text that starts like a formula.
  const cell = (value) => typeof value !== "string" ? value ?? "" :
    `"${plainText(value).replace(/^(?=\s*[=+\-@])/, "'").replaceAll('"', '""')}"`;
  const rows = [["series", "x", "y", "z", "low", "high", "x axis", "y axis"]];
  for (const trace of data.filter((each) => each.type !== "box" && !each.meta?.decoration)) {
    const at = (along, i) => {
      const axis = layout[axisName(trace, along)];
      if (trace.meta?.exact === along) return trace.customdata[i];
      return axis?.labelalias?.[Math.round(trace[along][i])] ?? trace[along][i];
    };
    const labels = ["x", "y"].map((along) => axisLabel(layout, axisName(trace, along)));
    const add = (name, i, [z, low, high]) => rows.push([name, at("x", i), at("y", i), z, low, high, ...labels]);
    let piece = 1; // gaps part many curves that share a trace
    const several = trace.x.slice(0, -1).includes(null) && trace.mode === "lines";
    if (trace.meta?.exact === "z") trace.customdata.forEach((z, i) => add(trace.name, i, z));
    else trace.x.forEach((x, i) => {
      const [error, value] = trace.error_x ? [trace.error_x, x] : [trace.error_y, trace.y[i]];
      const ends = error ? [[error.arrayminus[i], -1], [error.array[i], 1]].map(([d, s]) => d === null ? "" : value + s * d) : [];
      if (x === null) piece++;
      else add(several ? `${trace.name} ${piece}` : trace.name, i, ["", ...ends]);
    });
  }
  return rows.map((row) => rows[0].map((_, i) => cell(row[i] === "" ? null : row[i])).join(",")).join("\n") + "\n";
}

async function toSvg(Plotly, title, data, shown) {
  const font = { color: "#1c2430", family: "Helvetica, Arial, sans-serif", size: 14 };
  const size = { width: Math.max(shown.width, 760), height: Math.max(shown.height, 460) };
  const layout = structuredClone({ ...shown, font, margin: { ...shown.margin, t: 70 } });
  layout.title = { text: escaped(title), x: 0.01, y: 0.985, yanchor: "top", automargin: shown.showlegend };
  for (const name of Object.keys(layout).filter((each) => /^[xy]axis\d?$/.test(each) && axisLabel(layout, each)))
    layout[name] = { ...layout[name], visible: true, showticklabels: true, title: { text: axisLabel(layout, name), standoff: 6 } };
  const url = await Plotly.toImage({ data, layout }, { format: "svg", ...size });
  return decodeURIComponent(url.slice(url.indexOf(",") + 1));
}
