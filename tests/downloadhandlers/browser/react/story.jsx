import { useEffect, useRef, useState } from "react";
import { Link } from "react-router";

export default function Story() {
  const end = useRef();
  const [isSeen, setSeen] = useState(false);
  useEffect(() => {
    const observer = new IntersectionObserver(([entry]) => entry.isIntersecting && setSeen(true));
    observer.observe(end.current);
    return () => observer.disconnect();
  }, []);
  return (
    <>
      <h1 id="founders">Two hatters</h1>
      <p style={{ height: 6000 }}>They began with one block and a kettle.</p>
      <p ref={end}>{isSeen && <Link to="/products/beret">Their first hat</Link>}</p>
    </>
  );
}
