for (const header of document.querySelectorAll("th")) {
  header.addEventListener("click", () => {
    const body = header.closest("table").tBodies[0];
    const sign = header.ariaSort === "ascending" ? -1 : 1;
    for (const other of header.parentElement.children) other.ariaSort = null;
    header.ariaSort = sign === 1 ? "ascending" : "descending";
    const text = (row) => row.cells[header.cellIndex].textContent;
    const byNumber = (a, b) => {
      const [x, y] = [a, b].map((row) => parseFloat(text(row).replace("<", "")));
      return isNaN(x) - isNaN(y) || sign * (x - y) || 0;
    };
    const byText = (a, b) => sign * text(a).localeCompare(text(b), "en", { numeric: true });
    body.append(...[...body.rows].sort(header.classList.contains("number") ? byNumber : byText));
  });
}

addEventListener("beforeprint", () => {
  for (const details of document.querySelectorAll("details")) details.open = true;
});
