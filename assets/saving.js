// A chart as a file.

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
      const axis = layout[axisName(trace, along)];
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

async function toSvg(Plotly, data, layout, width, height) {
  const font = { color: "#1c2430", family: "Helvetica, Arial, sans-serif", size: 14 };
  const size = { width: Math.max(width, 640), height: Math.max(height, 380) };
  const url = await Plotly.toImage({ data, layout: structuredClone({ ...layout, font }) }, { format: "svg", ...size });
  return decodeURIComponent(url.slice(url.indexOf(",") + 1));
}
