import { lazy, Suspense } from "react";
import { createRoot } from "react-dom/client";
import { BrowserRouter, Link, Navigate, Route, Routes } from "react-router";

import { NotFound } from "./parts.jsx";

const Catalogue = lazy(() => import("./catalogue.jsx"));
const Product = lazy(() => import("./product.jsx"));
const Story = lazy(() => import("./story.jsx"));

const Home = () => (
  <>
    <h1>Hats for every weather</h1>
    <Link to="/shop">The old shop</Link> <Link to="/sale">Sale</Link> <Link to="/story#founders">Our founders</Link>{" "}
    <Link to="/story#awards">Our awards</Link>
  </>
);

createRoot(document.getElementById("root")).render(
  <BrowserRouter>
    <nav>
      <Link to="/">Home</Link> <Link to="/products">Catalogue</Link>
    </nav>
    <main>
      <Suspense fallback={<p>Loading…</p>}>
        <Routes>
          <Route path="/" element={<Home />} />
          <Route path="/products" element={<Catalogue />} />
          <Route path="/products/:name" element={<Product />} />
          <Route path="/story" element={<Story />} />
          <Route path="/shop" element={<Navigate to="/products" replace />} />
          <Route path="*" element={<NotFound />} />
        </Routes>
      </Suspense>
    </main>
  </BrowserRouter>,
);
