// A structure in 3D. Every scene is centred on the origin and faces the z axis, so viewers can share a camera.

import { createLoader } from "./molstar.js";

const MIN_FILL = 0.45; // of its frame, by the smallest structure of a group

let leader; // the viewer that was touched last

async function fetchScene(address) {
  const response = await fetch(address, { headers: { Accept: "application/json" } });
  const scene = await response.json();
  if (!response.ok) throw new Error(scene.error);
  return scene;
}

export class Viewer {
  #queue = Promise.resolve();

  // `group` is the list of the viewers that turn together, at one scale.
  constructor(element, group) {
    this.element = element;
    this.frame = element.querySelector(".canvas");
    this.group = group;
    group.push(this);
    for (const name of ["pointerdown", "wheel"]) {
      element.addEventListener(name, () => (leader = this), { capture: true, passive: true });
    }
  }

  show(address) {
    this.address = address;
    this.#report("loading", "Loading the structure…");
    const scene = fetchScene(address);
    scene.catch(() => {}); // it is awaited in its turn
    this.#queue = this.#queue
      .then(() => address === this.address && this.#draw(address, scene))
      .catch((error) => {
        const isOffline = error instanceof TypeError && /fetch|load/i.test(error.message);
        this.#report("failed", isOffline ? "The explorer does not answer. Is qsdb serve still running?" : error.message);
      });
    return this.#queue;
  }

  async #draw(address, pending) {
    const [scene, load] = await Promise.all([pending, (this.loader ??= createLoader(this.frame))]);
    const blobs = scene.models.map((text) => URL.createObjectURL(new Blob([text])));
    const tree = JSON.stringify(scene.tree, (key, value) => (key === "url" ? blobs[value.split(":")[1]] : value));
    const canvas = await load(tree);
    if (!this.canvas) canvas.didDraw.subscribe(() => this.#lead());
    this.canvas = canvas;
    blobs.forEach(URL.revokeObjectURL);
    this.radius = scene.radius;
    this.halfWidth = scene.half_width;
    this.#fillLegend(scene.legend);
    this.canvas.commit(true);
    if (this.group.length === 1) this.pose = undefined;
    const pose = this.group.find((each) => each.pose)?.pose ?? { towards: [0, 0, 1], up: [0, 1, 0], zoom: 1 };
    this.group.forEach((each) => each.#look(pose));
    this.element.querySelector(".poster")?.remove();
    if (address === this.address) this.#report("drawn", "");
  }

  // The camera's distance at which the scene, or the largest of its group, fills the frame.
  get #distance() {
    const widest = Math.max(...this.group.map((each) => each.halfWidth ?? 0));
    const { width, height } = this.frame.getBoundingClientRect();
    const half = Math.min(widest, this.halfWidth / MIN_FILL) * Math.max(1, height / width);
    return (1.04 * half) / Math.tan(this.canvas.camera.state.fov / 2);
  }

  #look(pose) {
    if (!this.radius) return;
    this.pose = pose;
    const position = pose.towards.map((value) => (value * this.#distance) / pose.zoom);
    const state = { target: [0, 0, 0], position, up: [...pose.up], radius: this.radius, radiusMax: 2 * this.radius };
    this.canvas.camera.setState(state, 0); // at once, since a load ends by asking again for the camera that it finds
    this.canvas.requestCameraReset({ snapshot: state, durationMs: 0 });
  }

  #lead() {
    if (this !== leader || !this.pose) return;
    const { position, target, up } = this.canvas.camera.state;
    if (this.seenFrom === `${position} ${up}`) return;
    this.seenFrom = `${position} ${up}`;
    const offset = position.map((value, axis) => value - target[axis]);
    const distance = Math.hypot(...offset);
    this.pose = { towards: offset.map((value) => value / distance), up: [...up], zoom: this.#distance / distance };
    this.group.forEach((each) => each !== this && each.#look(this.pose));
  }

  #fillLegend(legend) {
    const items = legend.map(([colour, name]) => {
      const item = Object.assign(document.createElement("li"), { textContent: name });
      item.style.setProperty("--colour", colour);
      return item;
    });
    this.element.querySelector(".legend").replaceChildren(...items);
  }

  #report(state, text) {
    this.element.dataset.state = state;
    this.element.querySelector(".status").textContent = text;
  }
}
