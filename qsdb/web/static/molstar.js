// Mol*, from a library that wraps it as a notebook widget.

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
const LOOK = {
  camera: { manualReset: true, mode: "orthographic", helper: { axes: { name: "off", params: {} } } },
  cameraFog: { name: "on", params: { intensity: 25 } },
  renderer: { backgroundColor: 0xffffff, ambientIntensity: 0.55 },
  trackball: { autoAdjustMinMaxDistance: { name: "off", params: {} }, minDistance: 5, maxDistance: 1e5 },
  multiSample: { mode: "off" },
  postprocessing: {
    occlusion: { name: "off", params: {} },
    outline: { name: "on", params: { scale: 1, threshold: 0.33, color: 0x33414e, includeTransparent: false } },
  },
};

let library;

function loadLibrary() {
  const sheet = Object.assign(document.createElement("link"), { rel: "stylesheet", href: "/molstar/css" });
  const isStyled = new Promise((resolve) => (sheet.onload = sheet.onerror = resolve));
  document.head.append(sheet);
  return Promise.all([import("/molstar/js"), isStyled]).then(([module]) => module.default);
}

// Resolves once the plugin has made its next change.
function updated(plugin) {
  return new Promise((resolve) => {
    let hasBegun = false;
    const watch = plugin.state.data.behaviors.isUpdating.subscribe((isUpdating) => {
      if (hasBegun && !isUpdating) {
        watch.unsubscribe();
        setTimeout(resolve);
      }
      hasBegun ||= isUpdating;
    });
  });
}

// Gives a function that shows a MolViewSpec tree in the element, and resolves to the canvas that it is drawn on.
export async function createLoader(element) {
  if (!document.createElement("canvas").getContext("webgl2")) {
    throw new Error("This browser has WebGL turned off, which the 3D view needs.");
  }
  const widget = await (library ??= loadLibrary());
  const values = { width: "100%", height: "100%", viewer_options: OPTIONS };
  const listeners = {};
  const model = { get: (key) => values[key], on: (name, call) => (listeners[name] = call) };
  return (tree) =>
    new Promise((resolve) => {
      // The widget keeps its plugin to itself, but an extension of the loader is handed it with each node.
      const action = (target, node) => {
        if (node.kind !== "root") return;
        const plugin = target.selector.state.globalContext;
        plugin.canvas3d.setProps(LOOK);
        resolve(updated(plugin).then(() => plugin.canvas3d));
      };
      const extensions = [{ id: "qsdb", description: "", createExtensionContext: () => ({}), action }];
      values.msvj_data = tree;
      values.mvs_load_options = { replaceExisting: true, keepCamera: true, extensions };
      if (listeners["change:msvj_data"]) listeners["change:msvj_data"]();
      else widget.render({ el: element, model });
    });
}
