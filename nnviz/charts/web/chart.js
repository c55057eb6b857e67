// One Plotly chart that stays alive: it takes a figure once, and then only moves the traces that change.

const STILL = { transition: { duration: 0 }, frame: { duration: 0, redraw: false }, mode: "immediate" };
const CONFIG = { displayModeBar: false, doubleClick: false };
const NARROW_PX = 400;

function unpack(values) {
  if (Array.isArray(values)) return values;
  const text = atob(values.bytes);
  const bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
  return new (values.wide ? Float64Array : Float32Array)(bytes.buffer);
}

function unpackFrame(frame) {
  return { step: frame.step, values: frame.values.map(unpack) };
}

function between(from, to, share) {
  if (Array.isArray(from) || from.length !== to.length) return from;
  return from.map((value, i) => value + (to[i] - value) * share);
}

class Chart {
  constructor(onClick) {
    this.onClick = onClick;
    this.frames = [];
    this.next = 0;
    this.resets = 0;
    this.skipped = 0;
  }

  receive(message, film) {
    if (message.figure) {
      [this.json, this.version] = [message.figure, message.version];
      this.figure = JSON.parse(this.json);
    }
    if (film !== this.film || message.film !== this.ownFilm) {
      [this.film, this.ownFilm, this.frames, this.next] = [film, message.film, [], 0];
    }
    if (message.batch?.first === this.next) {
      this.frames.push(...message.batch.frames.map(unpackFrame));
      this.next = message.batch.next;
    }
    this.still = message.still && unpackFrame(message.still);
    this.current = this.version === message.version;
    this.painted = null;
  }

  // The values of the tracks at a step, which may lie between two frames.
  valuesAt(step) {
    if (this.still?.step === step) return this.still.values;
    const index = this.frames.findLastIndex((frame) => frame.step <= step);
    const [from, to] = [this.frames[index], this.frames[index + 1]];
    if (!to) return (from && !(this.still?.step > from.step && this.still.step < step) ? from : this.still)?.values;
    if (this.figure.layout.meta === "no_tween") return from.values;
    const share = (step - from.step) / (to.step - from.step);
    return from.values.map((values, i) => between(values, to.values[i], share));
  }

  changesAt(step) {
    const changes = new Map();
    const values = this.valuesAt(step);
    if (values) {
      this.figure.tracks.forEach(([trace, part], i) => {
        changes.set(trace, { ...changes.get(trace), [part]: values[i].length ? values[i] : [null] });
      });
    }
    this.figure.data.forEach(({ meta, x, y }, trace) => {
      if (meta !== "revealed") return;
      const count = Math.max(1, x.findLastIndex((value) => value <= step) + 1);
      changes.set(trace, { x: x.slice(0, count), y: y.slice(0, count) });
    });
    return changes;
  }

  // When `hurried`, a chart that only grows a line takes every third frame, and leaves the time to the curves.
  paint(element, step, hurried) {
    if (!element || !this.current || !window.Plotly) return;
    const ink = getComputedStyle(element).color;
    const look = `${this.version} ${ink} ${this.resets}`;
    if (element !== this.element || look !== this.look) return this.draw(element, step, ink, look);
    if (step === this.painted || this.held) return;
    if (hurried && !this.figure.tracks.length && ++this.skipped % 3) return;
    this.painted = step;
    const changes = this.changesAt(step);
    if (!changes.size) return;
    // A newer frame rejects the promise of one that was not painted yet.
    Plotly.animate(element, { data: [...changes.values()], traces: [...changes.keys()] }, STILL).catch(() => {});
  }

  draw(element, step, ink, look) {
    const { data, layout } = JSON.parse(this.json.replaceAll(`"${INK}"`, `"${ink}"`));
    this.changesAt(step).forEach((change, trace) => Object.assign(data[trace], change));
    layout.font.family = getComputedStyle(element).fontFamily;
    layout.legend.uirevision = "always";
    if (element.clientWidth < NARROW_PX) Object.assign(layout.legend, { x: -0.18, font: { size: 11 } });
    layout.uirevision += this.resets;
    if (matchMedia("(pointer: coarse)").matches) layout.dragmode = false; // a swipe scrolls the page
    if (element._transitionData) element._transitionData._frameQueue = []; // frames of the figure before
    const isNew = element !== this.element;
    [this.element, this.look, this.painted] = [element, look, step];
    Plotly.react(element, data, layout, CONFIG);
    if (isNew) this.listen(element);
  }

  listen(element) {
    element.on("plotly_doubleclick", () => {
      this.resets++;
      this.paint(element, this.painted ?? 0);
    });
    element.on("plotly_relayouting", () => (this.held = true)); // painting would fight the drag
    element.on("plotly_relayout", () => (this.held = false));
    element.onpointerdown = (down) => {
      const area = element.querySelector(".nsewdrag");
      if (this.figure.layout.meta !== "clickable" || down.target !== area) return;
      const { left, top } = area.getBoundingClientRect();
      const { xaxis, yaxis } = element._fullLayout;
      const release = (up) => {
        if (Math.hypot(up.clientX - down.clientX, up.clientY - down.clientY) > 6) return;
        this.onClick(xaxis.p2d(down.clientX - left), yaxis.p2d(down.clientY - top));
      };
      const over = new AbortController();
      addEventListener("pointerup", (up) => (over.abort(), release(up)), { signal: over.signal, capture: true });
      addEventListener("pointercancel", () => over.abort(), { signal: over.signal });
    };
    new ResizeObserver(() => {
      const laidOut = element._fullLayout;
      const moved = laidOut && (laidOut.width !== element.clientWidth || laidOut.height !== element.clientHeight);
      if (moved && element.clientWidth) Plotly.Plots.resize(element);
    }).observe(element);
  }
}
