import { startTransition, useEffect, useState } from "react";

export const NotFound = () => <h1>Page not found</h1>;

// Undefined while it loads, and null if there is none. React renders a transition in slices, and shows it at the end.
export function useData(path) {
  const [data, setData] = useState();
  useEffect(() => {
    fetch(`/api/${path}.json`, { headers: { Accept: "application/json" } })
      .then((response) => (response.ok ? response.json() : null))
      .then((loaded) => startTransition(() => setData(loaded)));
  }, [path]);
  return data;
}
