// A structure in Mol*. Every scene is centred on the origin and faces the z axis, so viewers can share a camera.

const OPTIONS = {
  extensions: ["mvs"], // the others call servers
  layoutIsExpanded: false,
  layoutShowControls: false,
  layoutShowRemoteState: false,
  viewportShowAnimation: false,
  viewportShowControls: false,
  viewportShowExpand: false,
  viewportShowSelectionMode: false,
  viewportShowSettings: false,
  viewportShowTrajectoryControls: false,
  volumeStreamingDisabled: true,
  transparency: "blended", // the cheapest, since nothing is transparent
  allowMajorPerformanceCaveat: true, // a remote desktop has no graphics card
};
const EMPTY_TREE = JSON.stringify({ metadata: { version: "1" }, root: { kind: "root" } });
const MIN_FILL = 0.45; // of its frame, by the smallest structure of a group

let library;

function loadLibrary() {
  document.head.append(Object.assign(document.createElement("link"), { rel: "stylesheet", href: "/molstar/css" }));
  return import("/molstar/js");
}

// The library is a notebook widget. It reads its scene from a model, and hands its plugin only to an extension.
async function startPlugin(element) {
  if (!document.createElement("canvas").getContext("webgl2")) {
    throw new Error("This browser has WebGL turned off, which the 3D view needs.");
  }
  const widget = (await (library ??= loadLibrary())).default;
  return new Promise((resolve) => {
    const listeners = {};
    const load = (tree) => {
      values.msvj_data = tree;
      listeners["change:msvj_data"]();
    };
    const action = (target) => resolve({ plugin: target.selector.state.globalContext, load });
    const extensions = [{ id: "qsdb", description: "", createExtensionContext: () => ({}), action }];
    const values = {
      width: "100%",
      height: "100%",
      msvj_data: EMPTY_TREE,
      viewer_options: OPTIONS,
      mvs_load_options: { replaceExisting: true, keepCamera: true, extensions },
    };
    widget.render({ el: element, model: { get: (key) => values[key], on: (name, call) => (listeners[name] = call) } });
  });
}

// Resolves when the plugin has next changed its state.
function updated(plugin, change) {
  return new Promise((resolve) => {
    let hasBegun = false;
    const watch = plugin.state.data.behaviors.isUpdating.subscribe((isUpdating) => {
      if (hasBegun && !isUpdating) {
        watch.unsubscribe();
        setTimeout(resolve);
      }
      hasBegun ||= isUpdating;
    });
    change();
  });
}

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
    this.group = group;
    group.push(this);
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
    const [scene] = await Promise.all([pending, (this.started ??= this.#start())]);
    const blobs = scene.models.map((text) => URL.createObjectURL(new Blob([text])));
    const tree = JSON.stringify(scene.tree, (key, value) => (key === "url" ? blobs[value.split(":")[1]] : value));
    await updated(this.plugin, () => this.load(tree));
    blobs.forEach(URL.revokeObjectURL);
    this.radius = scene.radius;
    this.halfWidth = scene.half_width;
    this.#fillLegend(scene.legend);
    this.plugin.canvas3d.commit(true);
    if (this.group.length === 1) this.pose = undefined;
    const pose = this.group.find((each) => each.pose)?.pose ?? { towards: [0, 0, 1], up: [0, 1, 0], zoom: 1 };
    this.group.forEach((each) => each.#look(pose));
    this.element.querySelector(".poster")?.remove();
    if (address === this.address) this.#report("drawn", "");
  }

  async #start() {
    Object.assign(this, await startPlugin(this.element.querySelector(".canvas")));
    while (this.plugin.state.data.behaviors.isUpdating.value || !this.plugin.canvas3d) {
      await new Promise((resolve) => setTimeout(resolve, 20));
    }
    const canvas = this.plugin.canvas3d;
    canvas.setProps({
      camera: { manualReset: true, mode: "orthographic", helper: { axes: { name: "off", params: {} } } },
      cameraFog: { name: "on", params: { intensity: 25 } },
      renderer: { backgroundColor: 0xffffff, ambientIntensity: 0.55 },
      trackball: { autoAdjustMinMaxDistance: { name: "off", params: {} }, minDistance: 5, maxDistance: 1e5 },
      multiSample: { mode: "off" },
      postprocessing: {
        occlusion: { name: "off", params: {} },
        outline: { name: "on", params: { scale: 1, threshold: 0.33, color: 0x33414e, includeTransparent: false } },
      },
    });
    canvas.camera.stateChanged.subscribe(() => this.#follow());
  }

  // The camera's distance at which the scene, or the largest of its group, fills the frame.
  get #distance() {
    const widest = Math.max(...this.group.map((each) => each.halfWidth ?? 0));
    const { width, height } = this.element.querySelector(".canvas").getBoundingClientRect();
    const half = Math.min(widest, this.halfWidth / MIN_FILL) * Math.max(1, height / width);
    return (1.04 * half) / Math.tan(this.plugin.canvas3d.camera.state.fov / 2);
  }

  #look(pose) {
    if (!this.radius) return;
    this.pose = pose;
    const position = pose.towards.map((value) => (value * this.#distance) / pose.zoom);
    const state = { target: [0, 0, 0], position, up: [...pose.up], radius: this.radius, radiusMax: 2 * this.radius };
    this.plugin.canvas3d.requestCameraReset({ snapshot: state, durationMs: 0 });
  }

  #follow() {
    if (!this.pose || !this.element.matches(":hover, :active")) return;
    const { position, target, up } = this.plugin.canvas3d.camera.state;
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
