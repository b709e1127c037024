// A form that the server redraws comes back with the values that were sent. What was typed meanwhile is put back.

const typedAt = new WeakMap();
const sentAt = new WeakMap();
const newer = new WeakMap();

document.addEventListener("input", ({ target }) => typedAt.set(target, performance.now()));
document.addEventListener("htmx:beforeSend", ({ detail }) => sentAt.set(detail.xhr, performance.now()));

document.addEventListener("htmx:beforeSwap", ({ detail: { target, xhr } }) => {
  const fields = [...target.querySelectorAll("input[id]:not([type=checkbox], [type=radio], [type=file]), textarea[id]")];
  const typed = fields.filter((field) => typedAt.get(field) > sentAt.get(xhr));
  newer.set(xhr, typed.map(({ id, value, selectionStart, selectionEnd }) => ({ id, value, selectionStart, selectionEnd })));
});

document.addEventListener("htmx:afterSwap", ({ detail: { xhr } }) => {
  for (const { id, value, selectionStart, selectionEnd } of newer.get(xhr) ?? []) {
    const field = document.getElementById(id);
    if (!field || field.value === value) continue;
    field.value = value;
    if (selectionStart !== null) field.setSelectionRange(selectionStart, selectionEnd);
    field.dispatchEvent(new Event("input", { bubbles: true }));
  }
});
