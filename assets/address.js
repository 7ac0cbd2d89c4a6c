// Keeps the address in step with the page, and takes the browser to another. Back then has one entry a page.

const OURS = { swarmlens: true };
const place = ({ pathname, searchParams }) => `${pathname.replace(/^\/lab$/, "/")} ${searchParams.get("lesson") ?? ""}`;

// If Back overtakes the answer to a click, Streamlit adds an entry with one page's path and another's settings.
function dropStrayLink({ isTrusted, state }) {
  if (!isTrusted || !state || state.swarmlens) return;
  history.replaceState(OURS, "", location.pathname);
  dispatchEvent(new PopStateEvent("popstate")); // Streamlit has heard of the stray link first
}

export default function ({ data: { url, go, visit } }) {
  if (!window.swarmlensAddress) addEventListener("popstate", dropStrayLink);
  const seen = window.swarmlensAddress ??= { visit };
  if (seen.visit !== visit) return location.reload(); // the server has forgotten us, and only the address knows the settings
  if (place(new URL(url, location)) !== place(new URL(location))) return; // the visitor has moved on
  // Only for a change: writing the address can cancel a Back that is under way.
  if (!history.state?.swarmlens || new URL(url, location).href !== location.href) history.replaceState(OURS, "", url);
  if (go && go.once !== seen.once) {
    seen.once = go.once;
    history[go.replace ? "replaceState" : "pushState"](OURS, "", go.url);
    dispatchEvent(new PopStateEvent("popstate")); // Streamlit follows, as it does Back
  }
}
