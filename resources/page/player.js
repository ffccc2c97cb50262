// Plays the moments that segviewer/publishing/player.py recorded. It computes no result.
(() => {
  if (customElements.get("segviewer-player")) return; // A notebook has a copy in each output.

  const LONGEST_SECONDS = 24;
  const REACH = 16; // How near the pointer must come to a token, in a panel's pixels.
  // Texts, colours and coordinates. Splitting on this leaves them at the odd places.
  const VALUE = /(>[^<]+<|#[0-9a-f]{8}|-?\d+\.\d)/;

  async function unpack(text) {
    const bytes = Uint8Array.from(atob(text), (letter) => letter.charCodeAt(0));
    const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
    return new Response(stream).json();
  }

  function mixValue(from, to, share) {
    if (from === to || from[0] === ">") return share < 0.5 ? from : to;
    const mix = (a, b) => a + (b - a) * share;
    if (from[0] !== "#") return mix(+from, +to).toFixed(1);
    const channel = (color, at) => parseInt(color.slice(at, at + 2), 16);
    const channels = [1, 3, 5, 7].map((at) => mix(channel(from, at), channel(to, at)));
    return "#" + channels.map((one) => Math.round(one).toString(16).padStart(2, "0")).join("");
  }

  // Shapes glide where two layers differ only in their values. Otherwise one fades into the other.
  function mixLayer(from = "", to = "", share) {
    if (from === to) return from;
    const [first, second] = [from.split(VALUE), to.split(VALUE)];
    const alike = first.length === second.length && first.every((one, i) => i % 2 || one === second[i]);
    if (alike) return first.map((one, i) => (i % 2 ? mixValue(one, second[i], share) : one)).join("");
    const faded = (layer, opacity) => `<g opacity="${Math.min(1, 2 * opacity)}">${layer}</g>`;
    return faded(from, 1 - share) + faded(to, share);
  }

  function setHtml(element, html) {
    if (element.shown !== html) element.innerHTML = element.shown = html;
  }

  function nearestIndex(count, distance) {
    let best = 0;
    for (let i = 1; i < count; i++) if (distance(i) < distance(best)) best = i;
    return best;
  }

  // One picture: two images that fade into each other, under the marks, under the pointer's ring.
  class View {
    constructor(figure, pool) {
      this.pool = pool;
      this.pictures = figure.querySelector(".pictures");
      this.svg = figure.querySelector(".panel > svg");
      this.caption = figure.querySelector("small");
      [this.marks, this.lit, this.rings] = this.svg.children;
      this.images = new Map();
    }

    // Only the last few are kept, as a phone has no room for them all once decoded.
    image(place) {
      const image = this.images.get(place) ?? Object.assign(new Image(), { alt: "", decoding: "sync" });
      if (!image.src) {
        image.src = this.pool[place];
        image.decode().catch(() => {});
      }
      this.images.delete(place);
      this.images.set(place, image);
      if (this.images.size > 8) this.images.delete(this.images.keys().next().value);
      return image;
    }

    show(from, to, share, coming) {
      const places = new Set([from.picture, to.picture]);
      const images = [...places].filter((place) => place !== undefined).map((place) => this.image(place));
      images.forEach((image, i) => (image.style.opacity = 1));
      if (places.size > 1 && to.picture !== undefined) images.at(-1).style.opacity = share;
      else if (places.size > 1) images[0].style.opacity = 1 - share;
      const shown = this.pictures.children;
      if (images.length !== shown.length || images.some((image, i) => image !== shown[i])) {
        this.pictures.replaceChildren(...images);
      }
      for (const next of coming) if (next.picture !== undefined) this.image(next.picture);

      const layer = (name) => mixLayer(this.pool[from.layers[name]], this.pool[to.layers[name]], share);
      setHtml(this.marks, Object.keys({ ...to.layers, ...from.layers }).map(layer).join(""));
      this.caption.textContent = to.caption;
      const probes = from === to ? to.probes : undefined;
      [this.xs, this.ys, this.labels] = probes?.map((row) => JSON.parse(this.pool[row])) ?? [[], [], []];
      for (const overlay of [this.lit, this.rings]) setHtml(overlay, "");
    }

    // Returns the number of the probe under the pointer, or -1.
    probeAt(event) {
      const { x, y } = new DOMPoint(event.clientX, event.clientY).matrixTransform(this.svg.getScreenCTM().inverse());
      const distance = (i) => Math.hypot(this.xs[i] - x, this.ys[i] - y);
      const nearest = nearestIndex(this.xs.length, distance);
      return distance(nearest) <= REACH ? nearest : -1;
    }

    ring(probe) {
      const circle = (name) => `<circle class="${name}" cx="${this.xs[probe]}" cy="${this.ys[probe]}" r="8"/>`;
      setHtml(this.rings, probe in this.xs ? circle("halo") + circle("ring") : "");
    }

    light(label) {
      const specks = this.labels.map((own, i) => (own === label ? `M${this.xs[i]} ${this.ys[i]}h0` : "")).join("");
      setHtml(this.lit, specks && `<path class="halo" d="${specks}"/><path class="lit" d="${specks}"/>`);
    }
  }

  class Player extends HTMLElement {
    // A recording is unpacked only as it comes near the screen.
    connectedCallback() {
      this.watcher ??= new IntersectionObserver(
        (entries) => (entries.at(-1).isIntersecting ? (this.loading ??= this.load()) : this.recording && this.pause()),
        { rootMargin: "300px" },
      );
      const watch = () => this.watcher.observe(this);
      if (document.readyState === "loading") document.addEventListener("DOMContentLoaded", watch);
      else watch();
    }

    async load() {
      const recording = (this.recording = await unpack(this.dataset.recording));
      const part = (selector) => this.querySelector(selector);
      const on = (selector, type, action) => part(selector)?.addEventListener(type, action);
      this.views = [...this.querySelectorAll(".view")].map((figure) => new View(figure, recording.pool));
      [this.button, this.scrubber, this.notes] = [".play", ".timeline input", ".notes"].map(part);
      on(".play", "click", () => (this.playing ? this.pause() : this.play()));
      on(".back", "click", () => this.step(-1));
      on(".forward", "click", () => this.step(1));
      on(".timeline input", "input", () => this.seek(this.scrubber.value * this.end));
      on(".timeline input", "change", () => this.pause());
      on(".timeline input", "keydown", (event) => this.stepByKey(event));
      on(".slider input", "input", (event) => this.choose(+event.target.value));
      this.ticks = [...this.querySelectorAll(".ticks span")];
      this.ticks.forEach((tick, number) => tick.addEventListener("click", () => this.choose(number)));
      this.views.forEach((view) => this.link(view));
      this.choose(recording.take, recording.time);
      for (const control of this.querySelectorAll(":disabled")) control.disabled = false;
      this.setAttribute("ready", "");
      if (this.hasAttribute("autoplay") && !matchMedia("(prefers-reduced-motion)").matches) this.playOnceSeen();
    }

    playOnceSeen() {
      const start = (entries, watcher) => {
        if (!entries.at(-1).isIntersecting) return;
        watcher.disconnect();
        this.play();
      };
      new IntersectionObserver(start, { threshold: 0.6 }).observe(this.querySelector(".view:last-child"));
    }

    link(pointed) {
      const on = (type, action) => pointed.svg.addEventListener(type, action);
      const ring = (probe) => this.views.length > 1 && this.views.forEach((view) => view.ring(probe));
      for (const type of ["pointermove", "pointerdown"]) on(type, (event) => ring(pointed.probeAt(event)));
      // A finger leaves as it lifts, and that is when its owner looks.
      on("pointerleave", (event) => event.pointerType === "mouse" && ring(-1));
      on("click", (event) => {
        const label = pointed.labels[pointed.probeAt(event)];
        this.litLabel = label > 0 && label !== this.litLabel ? label : undefined;
        this.views.forEach((view) => view.light(this.litLabel));
      });
    }

    choose(number, time) {
      const take = this.recording.takes[number];
      this.moments = take.moments;
      this.stills = take.moments.filter((moment) => moment.still).map((moment) => moment.time);
      this.end = this.stills.at(-1);
      this.ticks.forEach((tick, i) => tick.toggleAttribute("aria-current", i === number));
      const slider = this.querySelector(".slider input");
      if (slider) Object.assign(slider, { value: number, ariaValueText: take.label });
      this.seek(time ?? this.end);
    }

    // Plays from where it stands, or from the start if that is the end.
    play(until = this.end) {
      let [time, last] = [this.time < this.end ? this.time : this.stills[0], null];
      const speed = Math.max(1, this.end / LONGEST_SECONDS);
      const tick = (now) => {
        time = Math.min(until, time + (speed * Math.min(now - (last ?? now), 100)) / 1000);
        last = now;
        this.show(time);
        this.setPlaying(time < until && requestAnimationFrame(tick));
      };
      this.setPlaying(requestAnimationFrame(tick));
    }

    setPlaying(request) {
      cancelAnimationFrame(this.playing);
      this.playing = request;
      this.button?.setAttribute("aria-label", request ? "Pause" : "Play");
    }

    // What stays on the screen is always a step of the run, and never a blend of two.
    pause() {
      this.seek(this.stills[nearestIndex(this.stills.length, (i) => Math.abs(this.stills[i] - this.time))]);
    }

    step(by) {
      const next = by > 0 ? this.stills.find((time) => time > this.time) : this.stills.findLast((time) => time < this.time);
      if (next === undefined) return;
      if (by > 0 && !this.playing) this.play(next);
      else this.seek(next);
    }

    stepByKey(event) {
      const by = { ArrowLeft: -1, ArrowDown: -1, ArrowRight: 1, ArrowUp: 1 }[event.key];
      if (!by) return;
      event.preventDefault();
      this.step(by);
    }

    seek(time) {
      this.setPlaying(false);
      this.show(time);
    }

    show(time) {
      const { moments, recording } = this;
      const index = Math.max(0, moments.findLastIndex((moment) => moment.time <= time));
      const from = moments[index];
      const to = from.time < time ? (moments[index + 1] ?? from) : from;
      const share = from === to ? 0 : (time - from.time) / (to.time - from.time);
      const coming = moments.slice(index + 1, index + 4);
      [this.time, this.litLabel] = [time, undefined];
      this.views.forEach((view, i) => view.show(from.views[i], to.views[i], share, coming.map((one) => one.views[i])));
      if (this.scrubber) {
        Object.assign(this.scrubber, { value: time / this.end, ariaValueText: to.caption });
        this.querySelector(".caption").textContent = to.caption;
      }
      // The notes never shrink, so that the page under them holds still.
      this.notes.style.minHeight = `${this.notes.offsetHeight}px`;
      const note = (pieces) => `<div>${pieces.map((piece) => recording.pool[piece]).join("")}</div>`;
      setHtml(this.notes, to.notes.map(note).join(""));
    }
  }

  customElements.define("segviewer-player", Player);
})();
