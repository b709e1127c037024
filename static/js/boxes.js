// Drawing boxes on a photo. The form's rows are the truth; dragging only fills one in.

const canvas = document.getElementById("canvas");
const form = document.getElementById("boxes");
const rows = form.querySelector("tbody");
const chosenKind = () => document.getElementById("kind").value;
const fields = (row) => [...row.querySelectorAll("select, input")];

function add(values) {
  const row = document.getElementById("box").content.firstElementChild.cloneNode(true);
  row.querySelector("button").addEventListener("click", () => {
    row.remove();
    draw();
    document.getElementById("add").focus();
  });
  rows.append(row);
  fill(row, values);
  return row;
}

function fill(row, values) {
  fields(row).forEach((field, place) => (field.value = values[place]));
  draw();
}

function shape(name, attributes, text = "") {
  const element = document.createElementNS("http://www.w3.org/2000/svg", name);
  for (const [attribute, value] of Object.entries(attributes)) element.setAttribute(attribute, value);
  element.textContent = text;
  return element;
}

function draw() {
  const shapes = [...rows.children].flatMap((row) => {
    const [kind, ...edges] = fields(row);
    const [left, top, right, bottom] = edges.map((edge) => Number(edge.value));
    edges[2].min = left + 1;
    edges[3].min = top + 1;
    const corner = { x: `${left}%`, y: `${top}%` };
    const size = { width: `${Math.max(right - left, 0)}%`, height: `${Math.max(bottom - top, 0)}%` };
    return [shape("rect", { ...corner, ...size }), shape("text", { ...corner, dx: 3, dy: 11 }, kind.value)];
  });
  canvas.querySelector("svg").replaceChildren(...shapes);
}

function place({ clientX, clientY }) {
  const { left, top, width, height } = canvas.getBoundingClientRect();
  const percent = (share) => Math.round(100 * Math.min(Math.max(share, 0), 1));
  return [percent((clientX - left) / width), percent((clientY - top) / height)];
}

canvas.addEventListener("pointerdown", (down) => {
  if (down.button) return;
  const [x, y] = place(down);
  const row = add([chosenKind(), x, y, x, y]);
  canvas.setPointerCapture(down.pointerId);
  canvas.onpointermove = (move) => {
    const [toX, toY] = place(move);
    fill(row, [chosenKind(), Math.min(x, toX), Math.min(y, toY), Math.max(x, toX), Math.max(y, toY)]);
  };
  canvas.onpointerup = canvas.onpointercancel = () => {
    canvas.onpointermove = canvas.onpointerup = canvas.onpointercancel = null;
    if (row.querySelector(":invalid")) row.remove();
    draw();
  };
});

document.getElementById("add").addEventListener("click", () => fields(add([chosenKind(), 25, 25, 75, 75]))[1].focus());
form.addEventListener("input", draw);
JSON.parse(document.getElementById("saved").textContent).forEach(add);
