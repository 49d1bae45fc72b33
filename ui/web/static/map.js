// Draws the library on a canvas, which stays quick with tens of thousands of dots.
// The value is JSON: [{label, points: [[x, y, id, title], ...]}, ...].
const canvas = element.querySelector("canvas");
const tooltip = element.querySelector(".tooltip");
const pen = canvas.getContext("2d");
const MARGIN = 28;
const LINE = 14;

let topics = [];
let dots = [];
let chosen = "";
let view = { zoom: 1, x: 0, y: 0 };
let drag = null;

const mean = (values) => values.reduce((sum, value) => sum + value, 0) / values.length;
const screenX = (x) => view.x + view.zoom * (MARGIN + x * (canvas.clientWidth - 2 * MARGIN));
const screenY = (y) => view.y + view.zoom * (MARGIN + y * (canvas.clientHeight - 2 * MARGIN));

function load() {
  topics = JSON.parse(props.value || "[]");
  dots = [];
  for (const topic of topics) {
    topic.dots = topic.points.map(([x, y, id, title]) => ({ x, y, id, title, topic }));
    dots = dots.concat(topic.dots);
  }
  for (const axis of ["x", "y"]) {
    const low = dots.reduce((least, dot) => Math.min(least, dot[axis]), Infinity);
    const high = dots.reduce((most, dot) => Math.max(most, dot[axis]), -Infinity);
    for (const dot of dots) dot[axis] = high > low ? (dot[axis] - low) / (high - low) : 0.5;
    for (const topic of topics) topic[axis] = mean(topic.dots.map((dot) => dot[axis]));
  }
  element.querySelector(".working").hidden = true;
  draw();
}

function draw() {
  const { clientWidth: width, clientHeight: height } = canvas;
  if (!width) return;
  canvas.width = width * devicePixelRatio;
  canvas.height = height * devicePixelRatio;
  pen.scale(devicePixelRatio, devicePixelRatio);
  const style = getComputedStyle(canvas);
  const room = Math.sqrt((width * height) / dots.length);
  const radius = Math.min(6, Math.max(0.9, room / 6) * Math.sqrt(view.zoom));
  topics.forEach((topic, place) => {
    // The same colour as `.topic i` in tabs.css.
    pen.fillStyle = `oklch(${style.getPropertyValue("--dot")} ${200 + place * 137.5})`;
    pen.globalAlpha = !chosen || chosen === topic.label ? 0.8 : 0.12;
    for (const dot of topic.dots) {
      pen.beginPath();
      pen.arc(screenX(dot.x), screenY(dot.y), radius, 0, 2 * Math.PI);
      pen.fill();
    }
  });
  drawLabels(style, width);
}

function drawLabels(style, width) {
  Object.assign(pen, {
    globalAlpha: 1,
    font: `600 ${width < 500 ? 10.5 : 12}px ${style.fontFamily}`,
    textAlign: "center",
    lineWidth: 4,
    lineJoin: "round",
    strokeStyle: style.getPropertyValue("--surface"),
    fillStyle: style.getPropertyValue("--ink"),
  });
  const placed = [];
  for (const topic of topics.filter(({ label }) => !chosen || label === chosen)) {
    const lines = topic.label.match(/\S(.{0,16}\S)?(?=\s|$)|\S+/g) ?? [];
    const across = Math.max(...lines.map((line) => pen.measureText(line).width)) / 2 + 2;
    const down = (lines.length * LINE) / 2;
    const middle = screenX(topic.x);
    const x = Math.min(Math.max(middle, across), width - across);
    const y = screenY(topic.y);
    const overlaps = (other) =>
      Math.abs(other.x - x) < other.across + across && Math.abs(other.y - y) < other.down + down;
    if (placed.some(overlaps) || !(middle >= 0 && middle <= width)) continue;
    placed.push({ x, y, across, down });
    for (const paint of ["strokeText", "fillText"]) {
      lines.forEach((line, row) => pen[paint](line, x, y - down + (row + 0.8) * LINE));
    }
  }
}

function dotAt({ offsetX, offsetY }) {
  const [left, top] = [screenX(0), screenY(0)];
  const [across, down] = [screenX(1) - left, screenY(1) - top];
  let [nearest, least] = [null, 14];
  for (const dot of dots) {
    const distance = Math.hypot(left + dot.x * across - offsetX, top + dot.y * down - offsetY);
    if (distance < least) [nearest, least] = [dot, distance];
  }
  return nearest;
}

function choose(topic, paper = "") {
  chosen = topic;
  draw();
  trigger("choose", { topic, paper });
  document.querySelector("#topics").scrollTo(0, 0);
}

function moveTo(zoom, x, y) {
  const within = (offset, size) => Math.min(0, Math.max(offset, size * (1 - zoom)));
  view = { zoom, x: within(x, canvas.clientWidth), y: within(y, canvas.clientHeight) };
  tooltip.hidden = true;
  draw();
}

function zoomBy(factor, x = canvas.clientWidth / 2, y = canvas.clientHeight / 2) {
  const zoom = Math.min(40, Math.max(1, view.zoom * factor));
  moveTo(zoom, x - ((x - view.x) * zoom) / view.zoom, y - ((y - view.y) * zoom) / view.zoom);
}

canvas.addEventListener("pointerdown", ({ offsetX, offsetY }) => {
  drag = { offsetX, offsetY, from: view, moved: false };
});
canvas.addEventListener("pointermove", (event) => {
  if (drag) {
    const [dx, dy] = [event.offsetX - drag.offsetX, event.offsetY - drag.offsetY];
    drag.moved ||= Math.hypot(dx, dy) > 4;
    if (drag.moved) moveTo(view.zoom, drag.from.x + dx, drag.from.y + dy);
    return;
  }
  const dot = dotAt(event);
  tooltip.hidden = !dot;
  canvas.style.cursor = dot ? "pointer" : "";
  if (!dot) return;
  tooltip.textContent = dot.title;
  const left = Math.min(event.offsetX + 12, canvas.clientWidth - tooltip.offsetWidth - 6);
  const top = Math.min(event.offsetY + 14, canvas.clientHeight - tooltip.offsetHeight - 6);
  tooltip.style.translate = `${left}px ${top}px`;
});
canvas.addEventListener("pointerup", (event) => {
  const dot = dotAt(event);
  if (drag && !drag.moved) choose(dot?.topic.label ?? "", dot?.id);
  drag = null;
});
canvas.addEventListener("pointerleave", () => {
  drag = null;
  tooltip.hidden = true;
});
canvas.addEventListener("wheel", (event) => {
  event.preventDefault();
  zoomBy(Math.exp(-event.deltaY / 400), event.offsetX, event.offsetY);
});
document.addEventListener("click", ({ target }) => {
  const { choose: topic, zoom } = target.closest("[data-choose], [data-zoom]")?.dataset ?? {};
  if (topic !== undefined) choose(topic);
  if (zoom) zoomBy(Number(zoom));
});

watch("value", load);
new ResizeObserver(() => {
  if (!canvas.clientWidth) chosen = ""; // on return, the tab lists all topics again
  draw();
}).observe(canvas);
new MutationObserver(draw).observe(document.body, { attributeFilter: ["class"] });
