import { Link } from "react-router";

import { useData } from "./parts.jsx";

// It stands for a costly component: a fixed amount of work, which takes longer on a busy machine.
function Size({ number }) {
  let sum = 0;
  for (let step = 0; step < 100_000; step++) sum += Math.sin(step + number);
  return <span>{sum.toFixed()} </span>;
}

export default function Catalogue() {
  const names = useData("products");
  if (!names) return <p>Loading…</p>;
  return (
    <>
      <h1>Catalogue</h1>
      {names.map((name) => (
        <p key={name}>
          <Link to={`/products/${name}`}>{name}</Link>
        </p>
      ))}
      {Array.from({ length: 300 }, (_, number) => (
        <Size key={number} number={number} />
      ))}
    </>
  );
}
