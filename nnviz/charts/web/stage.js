// Connects a player to Streamlit. It runs again for every message; players live as long as the page.

const MEND_MS = 1000;

function loadPlotly(path) {
  window.nnvizPlotly ??= new Promise((onload, onerror) => {
    const src = `${location.pathname.replace(/\/$/, "")}/${path}`;
    document.head.append(Object.assign(document.createElement("script"), { src, onload, onerror }));
  }).catch(() => (window.nnvizPlotly = null));
  return window.nnvizPlotly;
}

function scrollOnce([serial, selector]) {
  if (serial <= window.nnvizScrolled) return;
  window.nnvizScrolled = serial;
  setTimeout(() => document.querySelector(selector)?.scrollIntoView({ block: "nearest", behavior: "smooth" }), 200);
}

// A rerun cut short by a lost connection counts as finished, and Streamlit removes all that it did not get to.
function mend(milliseconds) {
  clearTimeout(window.nnvizMending);
  window.nnvizMending = setTimeout(() => {
    const players = window.nnvizPlayers;
    if (players.get("main")?.message.stages.every((name) => players.get(name)?.bar.isConnected)) return;
    window.nnvizRedraw();
    mend(2 * milliseconds);
  }, milliseconds);
}

export default function ({ parentElement, data, setStateValue }) {
  const players = (window.nnvizPlayers ??= new Map());
  if (!players.has(data.name)) players.set(data.name, new Player());
  const player = players.get(data.name);
  player.send = (report) => setStateValue("report", report);
  player.attach(parentElement.querySelector(".nnviz-player"));
  player.receive(data);
  if (data.scroll) scrollOnce(data.scroll);
  if (!window.Plotly) loadPlotly(data.plotly).then(() => player.paint());
  return () => mend(MEND_MS);
}
