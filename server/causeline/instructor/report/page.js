"use strict";
const students = [...document.querySelectorAll(".student")];
const filter = document.getElementById("filter");
const openAll = document.getElementById("open-all");
let texts;

// So that "undefined name" finds the rule undefined-name.
const plain = (text) => text.toLowerCase().replaceAll("-", " ");

function applyFilter() {
  texts ??= students.map((student) =>
    plain([...student.querySelectorAll(".who, .title, .kind")].map((part) => part.textContent).join(" ")),
  );
  const wanted = plain(filter.value.trim());
  students.forEach((student, index) => (student.hidden = !texts[index].includes(wanted)));
  const shown = students.filter((student) => !student.hidden).length;
  document.getElementById("shown").textContent = wanted ? `${shown} of ${students.length} students` : "";
}

function reveal(anchor) {
  const student = document.getElementById(anchor.slice(1));
  if (!students.includes(student)) return;
  if (student.hidden) {
    filter.value = "";
    applyFilter();
  }
  student.open = true;
  student.scrollIntoView();
}

document.querySelector(".tools").hidden = false;
filter.addEventListener("input", applyFilter);
openAll.addEventListener("click", () => {
  const isOpening = openAll.classList.toggle("has-opened");
  students.forEach((student) => (student.open = isOpening));
  openAll.textContent = isOpening ? "Close all" : "Open all";
});
addEventListener("click", (event) => event.target.hash && reveal(event.target.hash));
reveal(location.hash);
