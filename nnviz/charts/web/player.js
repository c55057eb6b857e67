// Plays a timeline on a set of charts at the screen's pace. `send` tells the server what the player has and
// where it stands; `receive` takes the answer. All numbers arrive ready-made.

const POLL_MS = 150;
const FOLLOW_MS = 500;
const RETRY_MS = 2500;
const APART_MS = 20; // Streamlit merges reports of the same moment, and answers only one player
const SLOW_FRAME_MS = 25;

class Player {
  constructor() {
    Object.assign(this, { charts: new Map(), clicks: [], speed: 1, playing: false });
    this.position = 0; // an index into the timeline, fractional between two snapshots
    this.exact = null; // a step that lies between snapshots, while paused there
    this.timeline = { steps: [], seconds: [], readouts: [] };
  }

  attach(bar) {
    if (bar === this.bar) return;
    this.bar = bar;
    this.part("toggle").onclick = () => (this.playing ? this.pause() : this.play());
    this.part("step").onclick = () => this.pause(Math.min(this.timeline.end, this.wholeStep() + 1));
    this.part("speed").value = this.speed;
    this.part("speed").onchange = (event) => (this.speed = Number(event.target.value));
    this.part("scrub").oninput = (event) => {
      [this.playing, this.exact] = [false, null];
      this.position = Math.min(Number(event.target.value), this.last());
      this.paint();
    };
    this.part("scrub").onchange = () => {
      this.sent = null; // so that an answer that was on its way does not count as the server being up to date
      this.later(120);
    };
    if (this.playing) this.start(); // the animation ends whenever Streamlit takes the bar off the page
  }

  part(name) {
    return this.bar.querySelector(`[data-part=${name}]`);
  }

  receive(message) {
    const { film, timeline, cue } = message;
    this.message = message;
    if (film !== this.film) {
      [this.film, this.timeline, this.cue] = [film, { steps: [], seconds: [], readouts: [] }, null];
    }
    if (timeline && timeline.first <= this.timeline.steps.length) {
      for (const key of ["steps", "seconds", "readouts"]) {
        this.timeline[key].splice(timeline.first, timeline[key].length, ...timeline[key]);
      }
      Object.assign(this.timeline, { total: timeline.total, end: timeline.end });
    }
    for (const name of this.charts.keys()) if (!message.charts[name]) this.charts.delete(name);
    for (const [name, chart] of Object.entries(message.charts)) {
      if (!this.charts.has(name)) this.charts.set(name, new Chart((x, y) => this.click(name, x, y)));
      this.charts.get(name).receive(chart, film);
    }
    if (cue.number !== this.cue && this.timeline.steps.length) {
      this.cue = cue.number;
      this.seek(cue.step);
      this.playing = false;
      if (cue.playing) this.start();
    }
    this.paint();
    const charts = [...this.charts.values()];
    const lacking = charts.some((chart) => !chart.current || (chart.figure.tracks.length && chart.next < message.count));
    const news = timeline?.steps.length || Object.values(message.charts).some((chart) => chart.figure || chart.batch);
    if (lacking || this.timeline.steps.length < message.count) this.later(0);
    else if (message.busy || news) this.later(message.count === 1 && this.playing ? POLL_MS / 3 : POLL_MS);
    else if (message.follow && this.playing) this.later(FOLLOW_MS);
    else if (message.echo === this.sent) clearTimeout(this.timer);
  }

  later(milliseconds) {
    clearTimeout(this.timer);
    this.timer = setTimeout(() => this.report(), milliseconds);
  }

  report() {
    if (!this.send || !this.bar.isConnected) return;
    this.sent = null; // so that no answer cancels a report that has to wait
    if (Player.justAsked && Player.justAsked !== this) return this.later(APART_MS);
    Player.justAsked = this;
    setTimeout(() => (Player.justAsked = null), APART_MS);
    const charts = [...this.charts].map(([name, chart]) => [name, [chart.version, chart.ownFilm, chart.next]]);
    this.sent = Date.now();
    this.later(RETRY_MS);
    this.send({
      sent: this.sent,
      film: this.film,
      count: this.timeline.steps.length,
      charts: Object.fromEntries(charts),
      head: { cue: this.cue, step: this.wholeStep() ?? 0, playing: this.playing },
      clicks: this.clicks,
    });
  }

  click(chart, x, y) {
    this.clicks = [...this.clicks.slice(-20), { time: Date.now(), chart, x, y }];
    this.report();
  }

  last() {
    return this.timeline.steps.length - 1;
  }

  wholeStep() {
    return this.exact ?? this.timeline.steps[Math.floor(this.position)];
  }

  seek(step) {
    this.position = Math.max(0, this.timeline.steps.findLastIndex((kept) => kept <= step));
    this.exact = this.timeline.steps[this.position] === step ? null : step;
  }

  pause(step = this.wholeStep()) {
    this.playing = false;
    this.seek(step);
    this.paint();
    this.report();
  }

  play() {
    if (this.wholeStep() >= this.timeline.end) this.seek(0);
    this.start();
    this.report();
  }

  start() {
    [this.playing, this.exact] = [true, null];
    cancelAnimationFrame(this.request);
    let before = performance.now();
    const tick = (now) => {
      if (!this.playing || !this.bar.isConnected) return;
      this.advance((Math.min(Math.max(now - before, 0), 100) / 1000) * this.speed);
      if (this.position >= this.timeline.total - 1) return this.pause();
      this.paint(now - before > SLOW_FRAME_MS);
      before = now;
      this.request = requestAnimationFrame(tick);
    };
    this.request = requestAnimationFrame(tick);
  }

  // Moves on by so many seconds of the timeline, but no further than the first chart has frames.
  advance(seconds) {
    const [lead] = this.charts.values();
    const reach = Math.min(this.last(), lead.next - 1);
    while (seconds > 0 && this.position < reach) {
      const index = Math.floor(this.position) + 1;
      const needed = (index - this.position) * this.timeline.seconds[index];
      this.position = seconds >= needed ? index : this.position + seconds / this.timeline.seconds[index];
      seconds -= needed;
    }
  }

  paint(hurried = false) {
    if (!this.bar.isConnected) return;
    const { steps, readouts, total } = this.timeline;
    const index = Math.floor(this.position);
    const step = this.exact ?? steps[index] + (this.position - index) * ((steps[index + 1] ?? 0) - steps[index]);
    for (const [name, chart] of this.charts) {
      chart.paint(document.querySelector(`[data-chart="${name}"]`), step || 0, hurried);
    }
    this.bar.hidden = !steps.length && !this.message.status;
    this.bar.dataset.waiting = !steps.length;
    this.bar.dataset.playing = this.playing;
    this.part("status").textContent = this.message.status;
    if (!steps.length) return;
    const readout = this.exact === null ? readouts[index] : this.message.cue.step === this.exact && this.message.readout;
    if (readout) this.show(readout);
    const scrub = this.part("scrub");
    Object.assign(scrub, { max: total - 1, value: index, disabled: steps.length < 2 });
    scrub.setAttribute("aria-valuetext", `Step ${this.wholeStep()} of ${this.timeline.end}`);
    scrub.style.setProperty("--played", `${(100 * this.position) / (total - 1)}%`);
    scrub.style.setProperty("--computed", `${(100 * this.last()) / (total - 1)}%`);
    this.part("toggle").setAttribute("aria-label", this.playing ? "Pause" : "Play");
    this.part("toggle").title = this.playing ? "Pause" : "Play";
    this.part("step").hidden = !this.message.steppable;
  }

  show(readout) {
    this.part("numbers").querySelectorAll("div").forEach((cell, i) => {
      cell.hidden = !readout[i];
      if (readout[i]) [cell.firstChild.textContent, cell.lastChild.textContent] = readout[i];
    });
  }
}
