import { useParams } from "react-router";

import { NotFound, useData } from "./parts.jsx";

export default function Product() {
  const product = useData(`products/${useParams().name}`);
  if (product === undefined) return <p>Loading…</p>;
  if (product === null) return <NotFound />;
  return (
    <>
      <h1>{product.name}</h1>
      <p>{product.text}</p>
      {product.picture && <img src={product.picture} alt="" />}
    </>
  );
}
