// Shows the name as it is typed, and prints. Without this, the form puts the name on the record.

const name = document.getElementById("name");

if (name) {
  const show = () => (document.getElementById("printed-name").textContent = name.value.trim());
  document.getElementById("print").textContent = "Print";
  name.addEventListener("input", show);
  name.form.addEventListener("submit", (event) => {
    event.preventDefault();
    show();
    print();
  });
}
