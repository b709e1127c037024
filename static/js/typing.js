// A form that the server redraws comes back with the values that were sent. What was typed meanwhile is put back.

const typedAt = new WeakMap();
const readAt = new WeakMap();
const newer = new WeakMap();

document.addEventListener("input", ({ target }) => typedAt.set(target, performance.now()));
// A request holds the values from when it was made, however long it then waits its turn.
document.addEventListener("htmx:config:request", ({ detail: { ctx } }) => readAt.set(ctx, performance.now()));

document.addEventListener("htmx:before:swap", ({ detail: { ctx, tasks } }) => {
  for (const task of tasks) {
    const fields = [...task.target.querySelectorAll("input[id]:not([type=checkbox], [type=radio], [type=file]), textarea[id]")];
    const typed = fields.filter((field) => typedAt.get(field) > readAt.get(ctx));
    newer.set(task, typed.map(({ id, value, selectionStart, selectionEnd }) => ({ id, value, selectionStart, selectionEnd })));
  }
});

document.addEventListener("htmx:after:settle", ({ detail: { task } }) => {
  for (const { id, value, selectionStart, selectionEnd } of newer.get(task)) {
    const field = document.getElementById(id);
    if (!field || field.value === value) continue;
    field.value = value;
    if (selectionStart !== null) field.setSelectionRange(selectionStart, selectionEnd);
    field.dispatchEvent(new Event("input", { bubbles: true }));
  }
});
