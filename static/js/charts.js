// Draws Vega-Lite charts in the page's colours. Vega is large, so it loads only where there is a chart.

function load(name) {
  return new Promise((onload, onerror) => {
    const src = new URL(`../vendor/${name}.min.js`, import.meta.url);
    document.head.append(Object.assign(document.createElement("script"), { src, onload, onerror, async: false }));
  });
}

await Promise.all(["vega", "vega-lite", "vega-embed"].map(load));

const variable = (name) => getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim();

function theme() {
  const words = { labelColor: variable("muted"), titleColor: variable("muted"), labelFontSize: 11, titleFontSize: 12, titleFontWeight: 500 };
  return {
    background: "transparent",
    font: variable("font"),
    aria: false,
    view: { stroke: null },
    mark: { color: variable("accent"), aria: false },
    text: { color: variable("text") },
    rule: { color: variable("muted") },
    axis: { ...words, domainColor: variable("edge"), tickColor: variable("edge"), gridColor: variable("line") },
    legend: { ...words, orient: "top" },
    header: words,
    title: { color: variable("text"), fontSize: 13, fontWeight: 600, anchor: "start" },
    range: {
      category: ["accent", "warn", "edge", "good", "bad"].map(variable),
      ramp: ["line", "accent"].map(variable),
      heatmap: ["accent-wash", "accent"].map(variable),
    },
  };
}

// A spec may name the page's colours, as in {"color": "var(--warn)"}.
const colours = (key, value) => (typeof value === "string" && /^var\(--[a-z-]+\)$/.test(value) ? variable(value.slice(6, -1)) : value);

// Each chart's spec as it came, and what Vega made of it.
const drawn = new WeakMap();

function embed(chart, spec) {
  // The interpreter and the missing default styles are what the content security policy requires.
  const options = { ast: true, actions: false, defaultStyle: false, renderer: "svg", tooltip: { disableDefaultStyle: true } };
  drawn.set(chart, { spec, result: vegaEmbed(chart, JSON.parse(spec, colours), { ...options, config: theme() }) });
}

export function draw() {
  for (const chart of document.querySelectorAll(".chart[data-spec]")) {
    embed(chart, chart.dataset.spec);
    delete chart.dataset.spec;
  }
}

// The colours are fixed at drawing, and a computer may turn dark at dusk with the page open.
matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => {
  document.querySelectorAll(".chart:not([data-spec])").forEach(async (chart) => {
    const before = drawn.get(chart);
    (await before.result).finalize();
    if (drawn.get(chart) === before) embed(chart, before.spec);
  });
});
