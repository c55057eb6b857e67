// An empty place on the Streamlit page, which a player finds by its name and paints a chart into.

export default function ({ parentElement, data, setTriggerValue }) {
  window.nnvizRedraw = () => setTriggerValue("redraw", true); // a slot is in no fragment, so the whole page reruns
  const element = parentElement.querySelector("[data-chart]");
  element.dataset.chart = data.name;
  element.dataset.size = data.size;
  element.setAttribute("aria-label", data.label);
  window.nnvizPlayers?.forEach((player) => player.paint());
  return () => window.Plotly?.purge(element);
}
