// Enter in a box that has a button of its own presses that button, and does not send the whole form.

document.addEventListener("keydown", (event) => {
  const button = event.target.dataset?.enterPresses;
  if (button && event.key === "Enter") {
    event.preventDefault();
    document.getElementById(button).click();
  }
});
