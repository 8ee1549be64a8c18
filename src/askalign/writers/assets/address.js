// A page's state, kept after the # of its address, so that a reload, Back and a link all keep it.

export const recall = () => Object.fromEntries(new URLSearchParams(location.hash.slice(1)));

export function remember(changes) {
  const entries = Object.entries({ ...recall(), ...changes }).filter(([, value]) => value);
  const address = new URL(location.href);
  address.hash = new URLSearchParams(entries);
  try {
    history.replaceState(null, "", address);
  } catch {
    // A notebook's frame may have no address of its own, and Safari limits how often one changes.
  }
}
