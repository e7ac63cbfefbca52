// Each Copy button copies the link before it. Over plain HTTP a page has only the older command.

for (const button of document.querySelectorAll(".copy")) {
  button.addEventListener("click", async () => {
    const link = button.previousElementSibling;
    link.select();
    const copied = await navigator.clipboard?.writeText(link.value).then(() => true, () => false);
    button.textContent = copied || document.execCommand("copy") ? "Copied" : "Copy it by hand";
    setTimeout(() => { button.textContent = "Copy"; }, 3000);
  });
}
