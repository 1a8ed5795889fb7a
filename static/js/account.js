// Who is signed in. Pages are the same for every reader, so a cookie says.

const who = () => /(?:^|; )wirelab_who="?([^;"]*)/.exec(document.cookie)?.[1] ?? "";
const [browser, name] = who().split(":");

const link = document.querySelector(".masthead .account");
if (name && link) {
  link.querySelector("span").textContent = decodeURIComponent(name);
  link.ariaLabel = `Account: ${decodeURIComponent(name)}`;
  link.classList.add("signed-in");
}

// After signing out, neither the back button nor another tab may show that person's page.
function forget() {
  // A page is also hidden as it is left, and reloading then would undo the navigation.
  if (document.hidden || !browser || who().startsWith(browser)) return;
  document.body.hidden = true;
  location.reload();
}
addEventListener("pageshow", forget);
document.addEventListener("visibilitychange", forget);
addEventListener("focus", forget);

// A second click would abandon the first answer, and with it the new cookie.
document.addEventListener("submit", (event) => {
  const form = event.target;
  if (!form.matches("[data-once]")) return;
  if (form.matches("[data-leaves]")) document.cookie = "wirelab_reading=; path=/; max-age=0";
  if (form.ariaBusy) event.preventDefault();
  form.ariaBusy = "true";
  setTimeout(() => (form.ariaBusy = null), 5000);
});
