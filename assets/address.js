// Keeps the address in step with the page, and takes the browser to another. Back then has one entry a page.

const place = ({ pathname, searchParams }) => `${pathname.replace(/^\/lab$/, "/")} ${searchParams.get("lesson") ?? ""}`;

export default function ({ data: { url, go, visit } }) {
  const seen = window.swarmlensAddress ??= { visit };
  if (seen.visit !== visit) return location.reload(); // the server has forgotten us, and only the address knows the settings
  if (place(new URL(url, location)) !== place(new URL(location))) return; // the visitor has moved on
  history.replaceState(history.state, "", url);
  if (go && go.once !== seen.once) {
    seen.once = go.once;
    history[go.replace ? "replaceState" : "pushState"]({}, "", go.url);
    dispatchEvent(new PopStateEvent("popstate")); // Streamlit follows, as it does Back
  }
}
