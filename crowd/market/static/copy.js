// Each Copy button copies the link before it. Over plain HTTP a page has only the older command.

for (const button of document.querySelectorAll(".copy")) {
  const link = button.previousElementSibling;
  link.addEventListener("keydown", (event) => {
    if (event.key !== "Enter") return;
    event.preventDefault(); // it would press the form's first button, which blocks a worker or replaces a link
    button.click();
  });
  button.addEventListener("click", async () => {
    link.select();
    const copied = await navigator.clipboard?.writeText(link.value).then(() => true, () => false);
    button.textContent = copied || document.execCommand("copy") ? "Copied" : "Copy it by hand";
    setTimeout(() => { button.textContent = "Copy"; }, 3000);
  });
}
